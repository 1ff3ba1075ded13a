/** The map: dots on a canvas, under a layer of links. */

/** @import { Dataset } from "#dataset" */

import { navigateTo } from "#address";
import { requireElement } from "#dom";
import { attachKeysAndButtons, attachPointerGestures } from "#gestures";
import { Viewport } from "#viewport";
import { createNodeLink } from "#widgets";

/** @typedef {{node: number, x: number, y: number, radius: number, color: string}} Point */
/** @typedef {{nodes: number[], x: number[], y: number[], radii: number[], colors: string[]}} MapPayload */

const HIT_RADIUS = 14;
const CHARACTER_WIDTH = 7;
const LABEL_HEIGHT = 17;
const MAX_LABEL_LENGTH = 32;
const PIXELS_PER_LABEL = 16_000;

export class NodeMap {
  viewport = new Viewport();
  /** @type {Point | undefined} */
  focus;
  /** @type {Point[]} */
  related = [];
  frameRequest = 0;

  /** @param {HTMLElement} figure @param {MapPayload} payload @param {Dataset} dataset */
  constructor(figure, { nodes, x, y, radii, colors }, dataset) {
    this.dataset = dataset;
    this.figure = figure;
    this.surface = requireElement(figure, ".surface", HTMLElement);
    this.canvas = requireElement(figure, "canvas", HTMLCanvasElement);
    this.labels = requireElement(figure, ".labels", HTMLElement);
    this.tooltip = requireElement(figure, ".tooltip", HTMLElement);
    /** @type {Point[]} */
    this.points = nodes.map((node, i) => ({ node, x: x[i], y: y[i], radius: radii[i], color: colors[i] }));
    this.points.sort((a, b) => b.radius - a.radius);
    this.pointsByNode = new Map(this.points.map((point) => [point.node, point]));
    attachPointerGestures(this.surface, this);
    attachKeysAndButtons(figure, this.surface, this);
    new ResizeObserver(() => this.draw()).observe(this.surface);
    this.draw();
  }

  /** Highlight and show some nodes. Return whether any is on the map. @param {number} focus @param {number[]} related */
  select(focus, related) {
    this.focus = this.pointsByNode.get(focus);
    this.related = related.flatMap((node) => this.pointsByNode.get(node) ?? []);
    this.viewport.fitTo(this.getSelection());
    this.requestDraw();
    return this.getSelection().length > 0;
  }

  getSelection() {
    return this.focus ? [this.focus, ...this.related] : this.related;
  }

  scrollIntoView() {
    this.figure.scrollIntoView();
    this.surface.focus({ preventScroll: true });
  }

  /** @param {{x: number, y: number}} position @param {number} maxDistance */
  findNearest({ x, y }, maxDistance) {
    let nearest;
    let nearestDistance = maxDistance;
    for (const point of this.points) {
      const distance = Math.hypot(this.viewport.toScreenX(point.x) - x, this.viewport.toScreenY(point.y) - y);
      if (distance < nearestDistance) [nearest, nearestDistance] = [point, distance];
    }
    return nearest;
  }

  /** @param {{x: number, y: number}} position */
  openNearest(position, maxDistance = HIT_RADIUS) {
    const point = this.findNearest(position, maxDistance);
    if (point) navigateTo({ kind: "member", key: this.dataset.nodes.ids[point.node] });
  }

  /** @param {{x: number, y: number} | null} position */
  showTooltip(position) {
    const point = position && this.findNearest(position, HIT_RADIUS);
    this.tooltip.hidden = !point;
    this.surface.style.cursor = point ? "pointer" : "";
    if (!point) return;
    const community = this.dataset.nodes.communities[point.node];
    const suffix = community < 0 ? "" : ` · ${this.dataset.getCommunityName(community)}`;
    this.tooltip.textContent = this.dataset.names[point.node] + suffix;
    const left = Math.min(position.x + 12, this.viewport.width - this.tooltip.offsetWidth);
    const top = Math.min(position.y + 16, this.viewport.height - this.tooltip.offsetHeight);
    this.tooltip.style.translate = `${Math.max(left, 0)}px ${top}px`;
  }

  requestDraw() {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = requestAnimationFrame(() => this.draw());
  }

  draw() {
    const { viewport, canvas, focus } = this;
    viewport.width = this.surface.clientWidth;
    viewport.height = this.surface.clientHeight;
    canvas.width = viewport.width * devicePixelRatio;
    canvas.height = viewport.height * devicePixelRatio;
    const context = canvas.getContext("2d");
    if (!context) return;
    context.scale(devicePixelRatio, devicePixelRatio);
    const selection = this.getSelection();
    this.drawDots(context, this.points, selection.length ? 0.18 : 0.8);
    if (focus) this.drawLinks(context, focus);
    this.drawDots(context, selection, 1);
    this.placeLabels(selection.length ? selection : this.points);
    this.surface.dataset.zoom = viewport.zoom.toFixed(2);
  }

  /** @param {CanvasRenderingContext2D} context @param {Point[]} points @param {number} opacity */
  drawDots(context, points, opacity) {
    context.globalAlpha = opacity;
    for (const { x, y, radius, color } of points) {
      context.fillStyle = color;
      context.beginPath();
      context.arc(this.viewport.toScreenX(x), this.viewport.toScreenY(y), radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  /** Draw a ring around `focus`, and a line to each related point. @param {CanvasRenderingContext2D} context @param {Point} focus */
  drawLinks(context, focus) {
    const [x, y] = [this.viewport.toScreenX(focus.x), this.viewport.toScreenY(focus.y)];
    context.globalAlpha = 0.6;
    context.strokeStyle = focus.color;
    context.beginPath();
    context.arc(x, y, focus.radius + 4, 0, 2 * Math.PI);
    for (const point of this.related) {
      context.moveTo(x, y);
      context.lineTo(this.viewport.toScreenX(point.x), this.viewport.toScreenY(point.y));
    }
    context.stroke();
  }

  /** Label `candidates` in order, without those that are out of view or would overlap. @param {Point[]} candidates */
  placeLabels(candidates) {
    const { width, height } = this.viewport;
    /** @type {{x: number, y: number, halfWidth: number, link: HTMLElement}[]} */
    const placed = [];
    for (const point of candidates) {
      if (placed.length > (width * height) / PIXELS_PER_LABEL) break;
      const name = this.dataset.names[point.node];
      const halfWidth = (CHARACTER_WIDTH * Math.min(name.length, MAX_LABEL_LENGTH)) / 2 + 4;
      const dotX = this.viewport.toScreenX(point.x);
      const x = Math.min(Math.max(dotX, halfWidth), width - halfWidth);
      const y = this.viewport.toScreenY(point.y) - point.radius - LABEL_HEIGHT;
      const isVisible = dotX >= 0 && dotX <= width && y >= 0 && y <= height - LABEL_HEIGHT;
      const isOverlapping = placed.some(
        (other) =>
          Math.abs(other.x - x) < other.halfWidth + halfWidth && Math.abs(other.y - y) < 1.5 * LABEL_HEIGHT,
      );
      if (!isVisible || isOverlapping) continue;
      const link = createNodeLink(this.dataset, point.node);
      link.tabIndex = -1;
      link.draggable = false;
      link.classList.toggle("selected", point === this.focus);
      Object.assign(link.style, { left: `${x}px`, top: `${y}px` });
      placed.push({ x, y, halfWidth, link });
    }
    this.labels.replaceChildren(...placed.map(({ link }) => link));
  }
}
