"""COLMAP's poses for pictures in sequence, on all cores: python -m benchmarks.timing.colmap IMAGES FOLDER"""

import sys
from pathlib import Path

import pycolmap

FEATURES = 2048

if __name__ == "__main__":
    images, folder = map(Path, sys.argv[1:])
    database, extraction = folder / "database.db", pycolmap.FeatureExtractionOptions()
    extraction.sift.max_num_features = FEATURES
    pycolmap.extract_features(database, images, camera_mode=pycolmap.CameraMode.SINGLE, extraction_options=extraction)
    pycolmap.match_sequential(database)
    posed = [model.num_reg_images() for model in pycolmap.incremental_mapping(database, images, folder).values()]
    (folder / "outcome.txt").write_text(f"{max(posed, default=0)} of {len(list(images.iterdir()))} in one model")
