// A revision's layout.json and areas.json: what lies at a point of the plan, and figures as text.

const FOOT_M = 0.3048;
const STANDING_M = 0.6; // a wall face that starts higher above its level is not on the plan
const PARALLEL_SINE = 0.05;

const minus = (a, b) => [a[0] - b[0], a[1] - b[1]];
const cross = (a, b) => a[0] * b[1] - a[1] * b[0];
const sides = (ring) => ring.map((point, index) => [point, ring[(index + 1) % ring.length]]);
export const distance = (a, b) => Math.hypot(...minus(a, b));

function foot(point, [start, end], clamped = true) {
  const [run, offset] = [minus(end, start), minus(point, start)];
  const share = (run[0] * offset[0] + run[1] * offset[1]) / (run[0] ** 2 + run[1] ** 2 || 1);
  const along = clamped ? Math.min(1, Math.max(0, share)) : share;
  return [start[0] + along * run[0], start[1] + along * run[1]];
}

function nearest(items, point, reach) {
  const gaps = items.map(({ line, extra = 0 }) => distance(point, foot(point, line)) - extra);
  const least = Math.min(...gaps);
  return least < reach ? items[gaps.indexOf(least)] : null;
}

function holds({ outer, holes }, [x, y]) {
  const crossed = [outer, ...holes].flatMap(sides).filter(([a, b]) => {
    return a[1] > y !== b[1] > y && x < a[0] + ((y - a[1]) * (b[0] - a[0])) / (b[1] - a[1]);
  });
  return crossed.length % 2 === 1;
}

/** An upright face seen from above. */
function lineOf({ outer }) {
  const furthest = (from) =>
    outer.reduce((best, point) => (distance(point, from) > distance(best, from) ? point : best));
  const end = furthest(outer[0]);
  return [furthest(end).slice(0, 2), end.slice(0, 2)];
}

export class Layout {
  constructor(graph, areas) {
    Object.assign(this, { graph, areas, imperial: graph.plan_units === "imperial" });
    this.surfaces = new Map(graph.surfaces.map((surface) => [surface.id, surface]));
    this.figures = new Map(areas.rooms.map((room) => [room.id, room]));
    this.unit = this.imperial ? "ft" : "m";
  }

  find({ kind, id }) {
    return this.graph[`${kind}s`]?.find((element) => element.id === id);
  }

  roomAt(level, point) {
    return this.graph.rooms.find((room) => room.level === level && holds(room.footprint, point));
  }

  elementAt(level, point, reach) {
    const on = (room) => this.figures.get(room).level === level;
    const apertures = ["door", "window"].flatMap((kind) => {
      return this.graph[`${kind}s`]
        .filter(({ rooms }) => on(rooms[0]))
        .map(({ id, corners }) => ({ kind, id, line: corners.slice(0, 2) }));
    });
    const room = this.roomAt(level, point);
    const inWall = room ? reach / 2 : reach + 0.3;
    const across = apertures.filter(({ line }) => distance(foot(point, line), foot(point, line, false)) === 0);
    const found = nearest(across, point, inWall) ?? nearest(this.wallsOn(level), point, inWall);
    return found ? { ...found, at: point } : room && { kind: "room", id: room.id };
  }

  wallsOn(level) {
    const { elevation } = this.graph.levels.find(({ id }) => id === level);
    return this.graph.walls.flatMap((wall) => {
      const faces = wall.surfaces.map((id) => this.surfaces.get(id));
      const standing = faces.filter(
        ({ room, outer }) => this.figures.get(room).level === level && outer.some((p) => p[2] < elevation + STANDING_M),
      );
      const other = lineOf(faces.at(-1));
      return standing.map((face) => {
        const stretch = face === faces.at(-1) ? lineOf(faces[0]) : other;
        return { kind: "wall", id: wall.id, room: face.room, line: stretch.map((end) => foot(end, lineOf(face))) };
      });
    });
  }

  /** Onto a room's outline if one is near; square across from `start` if that lies on a parallel wall. */
  snap(level, point, reach, start) {
    const rooms = this.graph.rooms.filter((room) => room.level === level);
    const edges = rooms
      .flatMap(({ footprint }) => [footprint.outer, ...footprint.holes].flatMap(sides))
      .map((line) => ({ line }));
    const [edge, first] = [nearest(edges, point, reach), start && nearest(edges, start, 1e-3)];
    if (!edge) return point;
    if (first && first !== edge) {
      const sine = cross(minus(...first.line), minus(...edge.line)) / distance(...first.line) / distance(...edge.line);
      if (Math.abs(sine) < PARALLEL_SINE) return foot(start, edge.line, false);
    }
    return foot(point, edge.line);
  }

  length(metres) {
    const inches = Math.round((12 * metres) / FOOT_M);
    return this.imperial ? `${Math.floor(inches / 12)}'-${inches % 12}"` : `${metres.toFixed(2)} m`;
  }

  area(squareMetres) {
    return this.imperial ? `${Math.round(squareMetres / FOOT_M ** 2)} sq ft` : `${squareMetres.toFixed(2)} m²`;
  }

  /** From a number typed in the page's unit, and back. */
  metres(typed) {
    return Number(typed) * (this.imperial ? FOOT_M : 1);
  }

  typed(metres) {
    return (metres / this.metres(1)).toFixed(2);
  }
}
