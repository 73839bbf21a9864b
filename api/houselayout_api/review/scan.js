// mesh.ply, which stays at the scale of the first revision: `scale.correction` brings it to the present one.

import * as api from "./api.js";
import { PLYLoader } from "./vendor/three.js";

const [SLICE_LOW_M, SLICE_HIGH_M, CUT_M] = [0.3, 1.9, 1.2]; // above the floor
const [PIXEL_M, MAX_PIXELS, BORDER_M] = [0.012, 3000, 1.5];
const COLOUR = "#d6246e";

export async function loadScan(capture) {
  const geometry = new PLYLoader().parse(await (await api.getFile(capture, "mesh.ply")).arrayBuffer());
  return { geometry, slice: (graph, level) => slice(geometry, graph, level) };
}

/** The attributes of an SVG image, in layout coordinates, of what was scanned between the floor and head height. */
function slice(geometry, graph, level) {
  const corners = graph.rooms.flatMap((room) => room.footprint.outer);
  const [[x, east], [y, north]] = [0, 1].map((axis) => {
    const values = corners.map((corner) => corner[axis]);
    return [Math.min(...values) - BORDER_M, Math.max(...values) + BORDER_M];
  });
  const pixel = Math.max(PIXEL_M, (east - x) / MAX_PIXELS, (north - y) / MAX_PIXELS);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: (east - x) / pixel,
    height: (north - y) / pixel,
  });
  const [pen, factor] = [canvas.getContext("2d", { willReadFrequently: true }), graph.scale.correction];
  const points = geometry.getAttribute("position");
  const floor = graph.levels.find(({ id }) => id === level).elevation;
  const height = (index) => points.getZ(index) * factor - floor;
  const place = (index) => [(points.getX(index) * factor - x) / pixel, (points.getY(index) * factor - y) / pixel];
  Object.assign(pen, { fillStyle: COLOUR, strokeStyle: COLOUR, globalAlpha: 0.25, lineWidth: 1.5 });
  for (let index = 0; index < points.count; index++) {
    if (height(index) < SLICE_LOW_M || height(index) > SLICE_HIGH_M) continue;
    const [column, row] = place(index);
    pen.fillRect(column - 0.75, row - 0.75, 1.5, 1.5);
  }
  pen.globalAlpha = 0.8;
  traceCut(pen, geometry.index?.array ?? [], (index) => height(index) - CUT_M, place);
  return { href: canvas.toDataURL(), x, y, width: canvas.width * pixel, height: canvas.height * pixel };
}

/** A mesh may have no vertex at all on a plain wall, so its triangles are cut as well. */
function traceCut(pen, triangles, above, place) {
  for (let first = 0; first < triangles.length; first += 3) {
    let started = false;
    for (let side = 0; side < 3; side++) {
      const [a, b] = [triangles[first + side], triangles[first + ((side + 1) % 3)]];
      if (above(a) > 0 === above(b) > 0) continue;
      const [share, start, end] = [above(a) / (above(a) - above(b)), place(a), place(b)];
      pen[started ? "lineTo" : "moveTo"](...start.map((value, axis) => value + share * (end[axis] - value)));
      started = true;
    }
  }
  pen.stroke();
}
