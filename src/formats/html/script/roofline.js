// The roofline: each counted node's flop rate against its arithmetic intensity, under the GPU's peaks.

/** @typedef {{node: TreeNode, intensity: number, rate: number, time: number}} RooflinePoint */
/** @typedef {{bandwidth: number | undefined, rates: {precision: string, rate: number}[]}} Peaks */

const PLOT = { height: 400, left: 84, top: 10, bottom: 44 };
const ROOMY_WIDTH = 600;
const MOST_POINTS = 1000;
const MOST_LABELS = 16;

/**
 * With the highest rate first.
 * @param {ProfileFile} file
 * @returns {Peaks}
 */
function readPeaks({ metadata }) {
  const peak = (/** @type {string} */ name) => {
    const number = parseFloat(asText(metadata?.[`gpu_peak_${name}`]));
    return number > 0 && Number.isFinite(number) ? number : undefined;
  };
  const rates = ["fp16", "fp32", "fp64"].flatMap((precision) => {
    const rate = peak(`${precision}_rate`);
    return rate ? [{ precision, rate }] : [];
  });
  return { bandwidth: peak("dram_bandwidth"), rates: rates.sort((a, b) => b.rate - a.rate) };
}

/**
 * A logarithmic axis over whole decades.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to pixels
 */
function logAxis(values, from, to) {
  const logs = values.map(Math.log10).filter(Number.isFinite);
  const low = Math.floor(Math.min(...logs) - 0.15);
  const high = Math.ceil(Math.max(...logs) + 0.15);
  const stride = Math.ceil((high - low) / Math.max(Math.abs(to - from) / 40, 1));
  return {
    min: 10 ** low,
    max: 10 ** high,
    ticks: Array.from({ length: Math.floor((high - low) / stride) + 1 }, (_, index) =>
      Number(`1e${low + index * stride}`),
    ),
    at: (/** @type {number} */ value) =>
      from + ((to - from) * (Math.log10(value) - low)) / (high - low),
  };
}

class RooflinePlot {
  /** @param {RooflinePoint[]} points longest first @param {Peaks} peaks @param {number} width */
  constructor(points, peaks, width) {
    const { bandwidth, rates } = peaks;
    const ridges = bandwidth
      ? rates.flatMap(({ rate }) => [rate / bandwidth / 2, (rate / bandwidth) * 2])
      : [];
    const intensities = points.map(({ intensity }) => intensity);
    const memoryLimits = bandwidth ? [bandwidth * Math.min(...intensities, ...ridges)] : [];
    this.points = points;
    this.peaks = peaks;
    this.roomForRates = rates.length > 0 && width >= ROOMY_WIDTH;
    this.right = width - (this.roomForRates ? 116 : 36);
    this.bottom = PLOT.height - PLOT.bottom;
    this.x = logAxis([...intensities, ...ridges], PLOT.left, this.right);
    this.y = logAxis(
      [...[...points, ...rates].map(({ rate }) => rate), ...memoryLimits],
      this.bottom,
      PLOT.top,
    );
  }

  axes() {
    const { x, y, right, bottom } = this;
    const short = (/** @type {number} */ tick) =>
      tick >= 1e-4 && tick <= 1e5 ? String(tick) : tick.toExponential(0);
    return [
      ...x.ticks.flatMap((tick) => [
        shape("line", { class: "grid", x1: x.at(tick), x2: x.at(tick), y1: PLOT.top, y2: bottom }),
        shape("text", { x: x.at(tick), y: bottom + 17, "text-anchor": "middle" }, short(tick)),
      ]),
      ...y.ticks.flatMap((tick) => [
        shape("line", { class: "grid", x1: PLOT.left, x2: right, y1: y.at(tick), y2: y.at(tick) }),
        shape(
          "text",
          { x: PLOT.left - 8, y: y.at(tick) + 4, "text-anchor": "end" },
          formatQuantity(tick, "flops/s").replace(/\.0+/, ""),
        ),
      ]),
      shape(
        "text",
        { x: (PLOT.left + right) / 2, y: bottom + 38, "text-anchor": "middle" },
        "arithmetic intensity (flops/byte)",
      ),
    ];
  }

  roofs() {
    const {
      x,
      y,
      right,
      bottom,
      peaks: { bandwidth, rates },
    } = this;
    const reaching = (/** @type {number} */ rate) =>
      bandwidth ? Math.min(Math.max(rate / bandwidth, x.min), x.max) : x.min;
    const shapes = [];
    let labelY = -Infinity;
    for (const { precision, rate } of rates) {
      labelY = Math.max(y.at(rate) + 4, labelY + 13);
      const label = this.roomForRates
        ? `${precision} ${formatQuantity(rate, "flops/s")}`
        : precision;
      shapes.push(
        shape("line", {
          class: "roof",
          x1: x.at(reaching(rate)),
          x2: right,
          y1: y.at(rate),
          y2: y.at(rate),
        }),
        shape("text", { class: "roof-label", x: right + 7, y: labelY }, label),
      );
    }
    if (!bandwidth) return shapes;
    const [[x1, y1], [x2, y2]] = [y.min, rates[0]?.rate ?? y.max]
      .map(reaching)
      .map((intensity) => [x.at(intensity), y.at(intensity * bandwidth)]);
    const turn = `translate(${x1 + (x2 - x1) / 2} ${y1 + (y2 - y1) / 2}) rotate(${(Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI})`;
    return [
      shape("path", {
        class: "attainable",
        d: `M${x1} ${bottom}V${y1}L${x2} ${y2}H${right}V${bottom}z`,
      }),
      shape("line", { class: "roof", x1, y1, x2, y2 }),
      shape(
        "text",
        { class: "roof-label", transform: turn, y: -8, "text-anchor": "middle" },
        `DRAM ${formatQuantity(bandwidth, "bytes/s")}`,
      ),
      ...shapes,
    ];
  }

  /**
   * The smallest are drawn last, to stay on top.
   * @param {View} view
   */
  marks(view) {
    const longest = this.points[0].time || 1;
    return this.points.map(({ node, intensity, rate, time }, index) => {
      const mark = shape("circle", {
        class: node.warnings.length ? "kind flagged" : "kind",
        style: `--hue: ${kindHue(node.kind)}`,
        cx: this.x.at(intensity),
        cy: this.y.at(rate),
        r: 4.5 + 4.5 * Math.sqrt(time / longest),
        role: "button",
        "aria-label": node.name,
        tabindex: index < MOST_LABELS ? 0 : -1,
      });
      linkToNode(mark, view, node, () =>
        nodeFacts(view.profile, node).filter(([name]) =>
          /^(arithmetic_intensity|flop_rate|dram_bandwidth|gpu_time)|_peak_share$/.test(name),
        ),
      );
      return mark;
    });
  }

  /** Names the longest points, but for those whose names would overlap. */
  labels() {
    /** @type {{left: number, width: number, y: number}[]} */
    const placed = [];
    return this.points.slice(0, MOST_LABELS).flatMap(({ node, intensity, rate }) => {
      const text = shortened(briefName(node, 40).replace(/(.)\(.*/s, "$1"), 28);
      const [x, y, width] = [this.x.at(intensity), this.y.at(rate) + 9, text.length * 6.5];
      const left = x + 12 + width > this.right ? x - 12 - width : x + 12;
      if (
        placed.some(
          (other) =>
            Math.abs(other.y - y) < 13 &&
            left < other.left + other.width &&
            other.left < left + width,
        )
      )
        return [];
      placed.push({ left, width, y });
      const anchor =
        left < x ? { x: x - 12, "text-anchor": "end" } : { x: left, "text-anchor": "start" };
      return [shape("text", { class: "point-label", y, ...anchor }, text)];
    });
  }
}

/** @param {View} view */
function showRoofline(view) {
  const all = view.profile.nodes.flatMap((node) => {
    const intensity = valueIn(node, "arithmetic_intensity")?.mean;
    const rate = valueIn(node, "flop_rate")?.mean;
    const time = Math.max(valueIn(node, "gpu_time")?.sum ?? 0, 0);
    return intensity === undefined || rate === undefined ? [] : [{ node, intensity, rate, time }];
  });
  const positive = all
    .filter(({ intensity, rate }) => intensity > 0 && rate > 0)
    .sort((a, b) => b.time - a.time);
  if (!positive.length) return;
  const points = positive.slice(0, MOST_POINTS);
  const peaks = readPeaks(view.profile.file);
  const notes = [
    "Larger points have more GPU time",
    points.some(({ node }) => node.warnings.length) && "Ringed ones are flagged",
    "The flop rate includes tensor operations, but not other fp16 ones",
    !peaks.bandwidth && !peaks.rates.length && "The GPU's peaks were not recorded",
    all.length > positive.length &&
      `Not shown: ${counted(all.length - positive.length, "node")} with no flops`,
    positive.length > points.length &&
      `Only the ${formatCount(MOST_POINTS)} longest of ${formatCount(positive.length)} are shown`,
  ];
  byId("roofline-notes").append(
    ...notes.flatMap((note) => (note ? [element("span", "", note)] : [])),
  );
  byId("roofline-section").hidden = false;
  const holder = byId("roofline");
  drawForWidth(holder, () => {
    const plot = new RooflinePlot(points, peaks, holder.clientWidth);
    holder.replaceChildren(
      shape(
        "svg",
        { height: PLOT.height, role: "group", "aria-label": "Roofline plot" },
        ...plot.axes(),
        ...plot.roofs(),
        ...plot.marks(view),
        ...plot.labels(),
      ),
    );
  });
}
