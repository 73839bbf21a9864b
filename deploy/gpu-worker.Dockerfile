# Reconstruction. Torch's wheels bring CUDA, so the host needs only its driver; without a GPU it runs on the CPU.
FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates g++ python3 python3-dev python3-venv tini \
        libegl1 libgl1 libidn2-0 libudev1 libx11-6 \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/houselayout \
    && useradd --uid 10001 --create-home houselayout \
    && install --directory --owner houselayout /scratch /home/houselayout/.cache
ENV PATH=/opt/houselayout/bin:$PATH

# Dependencies come first, so that a change of the code does not install them again.
ARG UV_COMPILE_BYTECODE=1
WORKDIR /src
COPY pyproject.toml requirements.lock ./
RUN --mount=type=cache,target=/root/.cache \
    pip install --constraint requirements.lock uv \
    && uv pip install --python /opt/houselayout --link-mode copy \
        --constraint requirements.lock --requirement pyproject.toml --all-extras \
        "cuda-toolkit[cccl,crt,nvcc,nvvm]" \
    && uv pip uninstall --python /opt/houselayout onnxruntime \
    && uv pip install --python /opt/houselayout --link-mode copy --no-deps \
        "onnxruntime-gpu==$(sed -n 's/^onnxruntime==//p' requirements.lock)"

# gsplat's kernels, for cards from the T4 on. With an empty list the image builds sooner, and trains no splats.
ARG TORCH_CUDA_ARCH_LIST="7.5;8.0;8.6;9.0+PTX"
COPY services/houselayout/reconstruction/splats/compiling.py services/houselayout/reconstruction/splats/
RUN [ -z "$TORCH_CUDA_ARCH_LIST" ] || python -P services/houselayout/reconstruction/splats/compiling.py

COPY . .
RUN --mount=type=cache,target=/root/.cache \
    uv pip install --python /opt/houselayout --link-mode copy --no-deps .

USER 10001
WORKDIR /home/houselayout
ENV HOUSELAYOUT_SCRATCH_DIR=/scratch HOUSELAYOUT_ALIVE_FILE=/tmp/alive \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility
HEALTHCHECK --start-period=30s CMD find /tmp/alive -mmin -1 | grep -q .
ENTRYPOINT ["tini", "--"]
CMD ["python", "-m", "houselayout_workers", "gpu"]
