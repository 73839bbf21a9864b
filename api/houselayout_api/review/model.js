// layout.glb, to turn and to click. It is drawn only when something has changed.

import * as three from "./vendor/three.js";

const [CLICK_PX, FIELD_DEG, MAX_SCAN_POINTS] = [5, 35, 600_000];
const [BELOW_FLOOR_M, HEAD_HEIGHT_M] = [0.1, 2.0];
const FROM = new three.Vector3(0.45, 1.05, 0.85).normalize();
const EDGES = new three.LineBasicMaterial({ color: 0x39424d, transparent: true, opacity: 0.4 });
const OTHER_FLOOR = new three.MeshStandardMaterial({ color: 0xe3d8c3 }); // so that a gallery shows against the floor below
const SELECTED = new three.MeshStandardMaterial({ color: 0x4f8fe8 });

export class ModelView {
  /** `onPick` gets the id of the room that was clicked, or nothing. */
  constructor(onPick, signal) {
    this.renderer = new three.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
    this.renderer.setClearColor(0xe9ecf0);
    this.renderer.setPixelRatio(devicePixelRatio);
    this.element = Object.assign(this.renderer.domElement, { role: "img", ariaLabel: "3D model" });
    this.camera = new three.PerspectiveCamera(FIELD_DEG, 1, 0.1, 2000);
    this.controls = new three.OrbitControls(this.camera, this.element);
    this.controls.addEventListener("change", () => this.render());
    const sun = new three.DirectionalLight(0xffffff, 1.5);
    sun.position.set(1, 3, 2);
    this.scene = new three.Scene().add(sun, new three.AmbientLight(0xffffff, 1.7));
    const resizes = new ResizeObserver(() => this.resize());
    resizes.observe(this.element);
    signal.addEventListener("abort", () => [
      resizes.disconnect(),
      this.renderer.dispose(),
      this.renderer.forceContextLoss(),
    ]);
    this.element.onpointerdown = (down) => {
      this.element.onpointerup = (up) => Math.hypot(up.x - down.x, up.y - down.y) < CLICK_PX && onPick(this.roomAt(up));
    };
  }

  async load(glb) {
    const { scene } = await new three.GLTFLoader().parseAsync(glb, "");
    this.building?.removeFromParent().traverse((node) => node.geometry?.dispose());
    this.building = scene.children[0];
    this.faces = this.building.getObjectsByProperty("isMesh", true);
    for (const face of this.faces) {
      const upper = this.building.children.indexOf(face.parent.parent) % 2 === 1 && face.material.name === "floor";
      face.userData.finish = upper ? OTHER_FLOOR : face.material;
      if (face.userData.kind !== "ceiling")
        face.add(new three.LineSegments(new three.EdgesGeometry(face.geometry, 20), EDGES));
    }
    this.scene.add(this.building);
  }

  show({ layout, level, selection }) {
    Object.assign(this, { graph: layout.graph, level });
    for (const node of this.building.children) node.visible = !level || node.userData.id === level;
    for (const face of this.faces) {
      const chosen = face.userData.kind === "floor" && face.parent.userData.id === selection?.id;
      face.material = chosen ? SELECTED : face.userData.finish;
    }
    this.resize();
    const framing = `${level} ${layout.graph.scale.correction}`;
    if (framing !== this.framing) this.frame();
    this.framing = framing;
  }

  showScan(scan) {
    this.points?.removeFromParent().geometry.dispose();
    this.points = scan && this.pointsOf(scan.geometry);
    if (this.points) this.scene.add(this.points);
    this.render();
  }

  /** Each shown level's scan up to head height, so that its ceilings do not hide it. */
  pointsOf(geometry) {
    const [position, factor] = [geometry.getAttribute("position"), this.graph.scale.correction];
    const floors = this.graph.levels
      .filter(({ id }) => !this.level || id === this.level)
      .map(({ elevation }) => elevation);
    const kept = [];
    for (let index = 0; index < position.count; index += Math.ceil(position.count / MAX_SCAN_POINTS)) {
      const [x, y, z] = [position.getX(index) * factor, position.getY(index) * factor, position.getZ(index) * factor];
      if (floors.some((floor) => z > floor + BELOW_FLOOR_M && z < floor + HEAD_HEIGHT_M)) kept.push(x, z, -y);
    }
    const shown = new three.BufferGeometry().setAttribute(
      "position",
      new three.BufferAttribute(new Float32Array(kept), 3),
    );
    return new three.Points(shown, new three.PointsMaterial({ color: 0xd6246e, size: 0.03 }));
  }

  frame() {
    const box = new three.Box3();
    for (const level of this.building.children) if (level.visible) box.expandByObject(level);
    const { center, radius } = box.getBoundingSphere(new three.Sphere());
    const turned = this.framing ? this.camera.position.clone().sub(this.controls.target).normalize() : FROM.clone();
    const halfField = Math.atan(Math.tan((FIELD_DEG * Math.PI) / 360) * Math.min(1, this.camera.aspect));
    this.camera.position.copy(center).addScaledVector(turned, radius / Math.sin(halfField));
    this.controls.target.copy(center);
    this.controls.update();
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    this.render();
  }

  render() {
    this.pending ??= requestAnimationFrame(() => {
      this.pending = null;
      this.renderer.render(this.scene, this.camera);
    });
  }

  roomAt({ offsetX, offsetY }) {
    const [ray, { clientWidth, clientHeight }] = [new three.Raycaster(), this.element];
    ray.setFromCamera(
      new three.Vector2((2 * offsetX) / clientWidth - 1, 1 - (2 * offsetY) / clientHeight),
      this.camera,
    );
    const shown = this.faces.filter(({ parent }) => parent.userData.kind === "room" && parent.parent.visible);
    return ray.intersectObjects(shown, false)[0]?.object.parent.userData.id;
  }
}
