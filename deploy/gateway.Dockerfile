# The gateway, the migrations and `houselayout keys`. It holds no geometry.
FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 python3-venv tini \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/houselayout \
    && useradd --uid 10001 --create-home houselayout
ENV PATH=/opt/houselayout/bin:$PATH

# Dependencies come first, so that a change of the code does not install them again.
ARG UV_COMPILE_BYTECODE=1
WORKDIR /src
COPY pyproject.toml requirements.lock ./
RUN --mount=type=cache,target=/root/.cache \
    pip install --constraint requirements.lock uv \
    && uv pip install --python /opt/houselayout --link-mode copy \
        --constraint requirements.lock --group gateway
COPY . .
RUN --mount=type=cache,target=/root/.cache \
    uv pip install --python /opt/houselayout --link-mode copy --no-deps .

USER 10001
WORKDIR /home/houselayout
ENV HOUSELAYOUT_HOST=0.0.0.0
EXPOSE 8000
HEALTHCHECK --start-period=15s CMD python -c \
    "from urllib.request import urlopen; urlopen('http://127.0.0.1:${HOUSELAYOUT_PORT:-8000}/readyz')"
ENTRYPOINT ["tini", "--"]
CMD ["python", "-m", "houselayout_api"]
