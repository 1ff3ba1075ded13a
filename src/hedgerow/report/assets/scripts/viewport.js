/** The pan and zoom of a map. Map coordinates run from 0 to 1, and screen coordinates are CSS pixels. */

const MAX_ZOOM = 200;
const MAX_FIT_ZOOM = 5;
const PADDING = 28;

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Viewport {
  zoom = 1;
  centerX = 0.5;
  centerY = 0.5;
  width = 0;
  height = 0;

  get scaleX() {
    return Math.max(this.width - 2 * PADDING, 1) * this.zoom;
  }

  get scaleY() {
    return Math.max(this.height - 2 * PADDING, 1) * this.zoom;
  }

  /** @param {number} x */
  toScreenX(x) {
    return this.width / 2 + (x - this.centerX) * this.scaleX;
  }

  /** @param {number} y */
  toScreenY(y) {
    return this.height / 2 + (y - this.centerY) * this.scaleY;
  }

  /** @param {number} dx @param {number} dy */
  panBy(dx, dy) {
    const margin = this.zoom > 1 ? 0 : 0.5;
    this.centerX = clamp(this.centerX - dx / this.scaleX, margin, 1 - margin);
    this.centerY = clamp(this.centerY - dy / this.scaleY, margin, 1 - margin);
  }

  /** Zoom about the screen point (`x`, `y`). @param {number} factor */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const previousZoom = this.zoom;
    this.zoom = clamp(this.zoom * factor, 1, MAX_ZOOM);
    const shift = 1 - this.zoom / previousZoom;
    this.panBy((x - this.width / 2) * shift, (y - this.height / 2) * shift);
  }

  /** Show all of `points` or, if there is none, the whole map. @param {{x: number, y: number}[]} points */
  fitTo(points) {
    const xs = points.length ? points.map((point) => point.x) : [0, 1];
    const ys = points.length ? points.map((point) => point.y) : [0, 1];
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
    this.zoom = clamp(0.8 / Math.max(right - left, bottom - top), 1, MAX_FIT_ZOOM);
    this.centerX = (left + right) / 2;
    this.centerY = (top + bottom) / 2;
    this.panBy(0, 0);
  }
}
