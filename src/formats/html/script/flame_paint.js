// Paints frames on a canvas, in the colours of the style sheet.

const LEVEL_HEIGHT = 24;
const FRAME_HEIGHT = LEVEL_HEIGHT - 2;
const LABEL_MARGIN = 7;

/**
 * A name keeps its shade wherever it appears.
 * @param {TreeNode} node
 */
function frameHue({ name, kind }) {
  let hash = 0;
  for (let index = 0; index < name.length; index++)
    hash = Math.imul(hash ^ name.charCodeAt(index), 16777619);
  const spread = KIND_HUES.has(kind) ? 24 : 56;
  return kindHue(kind) + (((hash >>> 0) % 101) / 100 - 0.5) * spread;
}

class FlamePainter {
  /**
   * Clears the canvas.
   * @param {HTMLCanvasElement} canvas
   * @param {number} height
   * @param {View} view
   * @param {Float64Array} weights
   */
  constructor(canvas, height, view, weights) {
    canvas.style.height = `${height}px`;
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const style = getComputedStyle(canvas);
    const property = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
    this.colours = {
      text: property("text"),
      muted: property("muted"),
      faded: property("faded"),
      match: property("match"),
      flag: property("warning"),
      tone: `${property("frame-saturation")} ${property("frame-lightness")}`,
    };
    this.view = view;
    this.weights = weights;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(devicePixelRatio, devicePixelRatio);
    this.context.font = `12px ${style.fontFamily}`;
    this.context.textBaseline = "middle";
  }

  /** @param {string} text */
  paintMessage(text) {
    this.context.fillStyle = this.colours.muted;
    this.context.fillText(text, 0, LEVEL_HEIGHT / 2);
  }

  /** @param {Frame} frame */
  #fill({ node, crowd, hasMatch }) {
    if (crowd ? hasMatch : this.view.isMatch(node)) return this.colours.match;
    if (this.view.matches || crowd || !node.parent) return this.colours.faded;
    return this.view.profile.file.comparison
      ? verdictColour(node, this.colours)
      : `hsl(${frameHue(node)} ${this.colours.tone})`;
  }

  /** @param {Frame} frame @param {number} top */
  paintFrame(frame, top) {
    const { context, view } = this;
    const { node, left, crowd } = frame;
    if (frame.width < 0.25 && !frame.hasMatch) return;
    const width = Math.max(frame.width - (frame.width > 8 ? 1.5 : 0.5), 1);
    const value = valueIn(node, view.metric.name);
    const measured =
      crowd || !node.parent ? 1 : Math.max(value?.sum ?? 0, 0) / this.weights[node.id];
    const fillUpTo = (/** @type {number} */ end) => {
      context.beginPath();
      context.roundRect(left, top, end, FRAME_HEIGHT, width > 8 ? 4 : 0);
      context.fill();
    };
    context.fillStyle = this.#fill(frame);
    // The part that only makes room for the children is pale.
    context.globalAlpha = measured < 1 ? 0.35 : 1;
    fillUpTo(width);
    context.globalAlpha = 1;
    if (measured > 0 && measured < 1) fillUpTo(width * measured);

    if (crowd) return this.#paintLabel(counted(crowd, "narrow node"), "", left, top, width);
    if (node === view.selected) this.#paintOutline(left, top, width);
    if (node.warnings.length) this.#paintFlag(left + width, top, Math.min(width, 8));
    this.#paintLabel(
      fittingName(node, (form) => context.measureText(form).width <= width - 2 * LABEL_MARGIN),
      width > 80 ? formatValue(value, view.metric) : "",
      left,
      top,
      width,
    );
  }

  /** @param {number} left @param {number} top @param {number} width */
  #paintOutline(left, top, width) {
    this.context.strokeStyle = this.colours.text;
    this.context.beginPath();
    this.context.roundRect(left + 0.5, top + 0.5, width - 1, FRAME_HEIGHT - 1, 4);
    this.context.stroke();
  }

  /** @param {number} right @param {number} top @param {number} size */
  #paintFlag(right, top, size) {
    this.context.fillStyle = this.colours.flag;
    this.context.fill(new Path2D(`M${right} ${top}v${size}l${-size} ${-size}z`));
  }

  /**
   * @param {string} name
   * @param {string} amount
   * @param {number} left
   * @param {number} top
   * @param {number} width
   */
  #paintLabel(name, amount, left, top, width) {
    const { context } = this;
    const room = width - 2 * LABEL_MARGIN;
    if (room < 18) return;
    let label = shortened(name, Math.ceil(room / 3));
    let used = context.measureText(label).width;
    while (used > room) {
      label = shortened(
        label,
        Math.min(label.length - 1, Math.floor((label.length * room) / used)),
      );
      used = context.measureText(label).width;
    }
    if (label === "…") return;
    const middle = top + FRAME_HEIGHT / 2 + 0.5;
    context.fillStyle = this.colours.text;
    context.fillText(label, left + LABEL_MARGIN, middle);
    if (used + LABEL_MARGIN + context.measureText(amount).width > room) return;
    context.globalAlpha = 0.68;
    context.fillText(amount, left + used + 2 * LABEL_MARGIN, middle);
    context.globalAlpha = 1;
  }
}
