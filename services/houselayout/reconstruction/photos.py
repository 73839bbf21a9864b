"""Reconstruction from pictures alone: poses, stereo, gravity, what the pictures show, and scale."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from houselayout.geometry.arrays import Floats
from houselayout.model.capture import Capture
from houselayout.model.progress import Progress, part
from houselayout.model.scan import Scan, Sightings
from houselayout.reconstruction import advice
from houselayout.reconstruction.coherence import check_coherence, check_walks
from houselayout.reconstruction.gravity import find_up
from houselayout.reconstruction.heights import camera_height, ceiling_height
from houselayout.reconstruction.learned.engines import Engines, load_engines
from houselayout.reconstruction.learned.steps import with_models
from houselayout.reconstruction.placing import place, stated_up
from houselayout.reconstruction.poses import given
from houselayout.reconstruction.poses.estimation import estimate_poses
from houselayout.reconstruction.poses.posed import Posed, Shot
from houselayout.reconstruction.samples import Samples
from houselayout.reconstruction.scale.choice import Cues, choose_scale
from houselayout.reconstruction.scale.marker import marker_scale
from houselayout.reconstruction.scale.priors import assumed_scale, with_furnishings
from houselayout.reconstruction.sightings.objects import Detector, find_objects
from houselayout.reconstruction.sightings.outlines import find_outlines
from houselayout.reconstruction.stereo.agreement import DepthMap
from houselayout.reconstruction.stereo.carving import carve
from houselayout.reconstruction.stereo.depth import best_device, completed_depths, fused, matched_depths
from houselayout.reconstruction.stereo.partners import choose_partners
from houselayout.reconstruction.stereo.plain import surface_directions
from houselayout.reconstruction.survey import Findings, Survey, load_survey, save_survey
from houselayout.reconstruction.units import METRES_PER_UNIT
from houselayout_shared.contracts.options import Options


def reconstruct_photos(
    capture: Capture, options: Options, scratch: Path, progress: Progress, keep: Path | None = None
) -> Scan:
    """`keep` is a folder that outlives the job."""
    kept = keep / f"survey-{version('houselayout')}.npz" if keep else None
    if kept and kept.exists():
        survey = load_survey(kept)
    else:
        survey = survey_of(capture, estimate_poses(capture, scratch, part(progress, 0, 0.6)), part(progress, 0.6, 1))
        if kept:
            save_survey(survey, kept)
    return scan_of(survey, options)


def survey_of(capture: Capture, posed: Posed, progress: Progress, models: Engines | None = None) -> Survey:
    models = models or load_engines()
    warnings = advice.check_poses(posed)
    if posed.engine != given.ENGINE:
        check_walks(posed.cameras)
    partners = choose_partners(posed)
    if len(partners) < advice.MIN_CAMERAS:
        raise advice.no_parallax()
    matched = matched_depths(posed, partners, part(progress, 0, 0.5))
    samples = fused(posed, partners, matched, posed.rough_metres_per_unit)
    poses = np.array([camera.pose for camera in posed.cameras])
    up = find_up(samples, poses, capture.up)
    rough = assumed_scale(camera_height(samples, up, poses), None, posed.rough_metres_per_unit)

    filled = completed_depths(posed, partners, matched, surface_directions(samples.normals), part(progress, 0.5, 0.6))
    learned = with_models(models, posed, partners, matched, filled, up, rough.metres_per_unit, part(progress, 0.6, 0.8))
    carved = carve(learned.samples, learned.depths, rough.metres_per_unit)
    depths, samples = learned.depths, carved.samples
    up = find_up(samples, poses, up)
    shots = [posed.shots[each.shot] for each in partners]
    warnings += check_coherence(carved, [shot.camera for shot in shots], up)

    heights = camera_height(samples, up, poses), ceiling_height(samples, up)
    rough = assumed_scale(*heights, rough.metres_per_unit)
    detector = Detector.load()
    sightings = _sightings(samples, up, shots, depths, rough.metres_per_unit, detector, part(progress, 0.8, 0.95))
    assumed = with_furnishings(rough, samples, up, sightings.frames)
    marker = marker_scale(posed.shots, samples.points, assumed.metres_per_unit, part(progress, 0.95, 1))
    cues = Cues(assumed, *heights, marker, sensor=None if capture.up is None else 1.0, model=learned.scale)
    engines = {"poses": posed.engine, "depth": f"plane sweep on {best_device()}"} | models.for_result()
    engines |= {"objects": detector.name} if detector else {}
    findings = Findings(up=tuple(up), cues=cues, warnings=warnings, engines=engines)
    return Survey(samples, posed.cameras, replace(sightings, votes=learned.votes), findings)


def _sightings(
    samples: Samples,
    up: Floats,
    shots: Sequence[Shot],
    depths: Sequence[DepthMap],
    metres_per_unit: float,
    detector: Detector | None,
    progress: Progress,
) -> Sightings:
    progress("finding doors and windows", 0)
    frames = find_outlines(samples, up, shots, depths, metres_per_unit)
    if detector is None:
        return Sightings(frames=frames)
    return Sightings(*find_objects(detector, shots, depths, up, metres_per_unit, part(progress, 0.3, 1)), frames=frames)


def scan_of(survey: Survey, options: Options) -> Scan:
    found, cues, up = survey.findings, survey.findings.cues, np.array(survey.findings.up)
    has_coordinates = found.engines["poses"] == given.ENGINE
    if has_coordinates and options.units:
        cues = replace(cues, sensor=METRES_PER_UNIT[options.units])
    if has_coordinates and options.up:
        up = find_up(survey.samples, hint=stated_up(options))
    metres_per_unit, scale, notices = choose_scale(cues, options)
    scan = place(
        survey.samples,
        up,
        metres_per_unit,
        scale,
        cameras=survey.cameras,
        sightings=survey.sightings,
        warnings=[*found.warnings, *notices],
        engines=found.engines,
    )
    return scan if has_coordinates else replace(scan, layout_from_capture=np.eye(4))
