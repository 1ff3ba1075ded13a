/** Mouse, touch and keyboard control of a map. */

/** @import { NodeMap } from "#map" */

const MIN_DRAG_DISTANCE = 5;
const PAN_STEP = 60;
const ZOOM_STEP = 1.6;
const WHEEL_ZOOM_RATE = 0.005;

/** @param {HTMLElement} surface @param {NodeMap} map */
export function attachPointerGestures(surface, map) {
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  let dragDistance = 0;

  /** @param {MouseEvent} event */
  function getPosition(event) {
    const { left, top } = surface.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  surface.addEventListener("pointerdown", (event) => {
    if (!pointers.size) dragDistance = 0;
    pointers.set(event.pointerId, getPosition(event));
  });
  surface.addEventListener("pointermove", (event) => {
    const position = getPosition(event);
    const previous = pointers.get(event.pointerId);
    if (!previous) return map.showTooltip(position);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, position);
    dragDistance += Math.hypot(position.x - previous.x, position.y - previous.y);
    if (dragDistance < MIN_DRAG_DISTANCE) return;
    surface.setPointerCapture(event.pointerId);
    if (other) {
      const distance = Math.hypot(position.x - other.x, position.y - other.y);
      const previousDistance = Math.hypot(previous.x - other.x, previous.y - other.y);
      map.viewport.zoomBy(distance / Math.max(previousDistance, 1), other.x, other.y);
    } else {
      map.viewport.panBy(position.x - previous.x, position.y - previous.y);
    }
    map.requestDraw();
  });
  /** @param {PointerEvent} event */
  const releasePointer = (event) => pointers.delete(event.pointerId);
  addEventListener("pointerup", releasePointer);
  addEventListener("pointercancel", releasePointer);
  surface.addEventListener("pointerleave", () => map.showTooltip(null));
  surface.addEventListener("click", (event) => {
    if (dragDistance >= MIN_DRAG_DISTANCE) event.preventDefault();
    else if (!(event.target instanceof HTMLAnchorElement)) map.openNearest(getPosition(event));
  });
  // A plain wheel scrolls the page. A pinch on a trackpad arrives as a wheel with the control key.
  surface.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const { x, y } = getPosition(event);
    map.viewport.zoomBy(Math.exp(-WHEEL_ZOOM_RATE * event.deltaY), x, y);
    map.requestDraw();
  });
}

/** @param {HTMLElement} figure @param {HTMLElement} surface @param {NodeMap} map */
export function attachKeysAndButtons(figure, surface, map) {
  const { viewport } = map;
  /** @type {Record<string, () => void>} */
  const actions = {
    ArrowLeft: () => viewport.panBy(PAN_STEP, 0),
    ArrowRight: () => viewport.panBy(-PAN_STEP, 0),
    ArrowUp: () => viewport.panBy(0, PAN_STEP),
    ArrowDown: () => viewport.panBy(0, -PAN_STEP),
    "+": () => viewport.zoomBy(ZOOM_STEP),
    "=": () => viewport.zoomBy(ZOOM_STEP),
    "-": () => viewport.zoomBy(1 / ZOOM_STEP),
    0: () => viewport.fitTo([]),
    Enter: () => map.openNearest({ x: viewport.width / 2, y: viewport.height / 2 }, Infinity),
  };
  surface.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
    map.requestDraw();
  });
  for (const button of figure.querySelectorAll("button")) {
    button.addEventListener("click", () => {
      actions[button.value]();
      map.requestDraw();
    });
  }
}
