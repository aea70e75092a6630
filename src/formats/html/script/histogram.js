// How a node's laps are spread, on a logarithmic axis, with their percentiles.

const HISTOGRAM = { width: 276, top: 44, height: 64, bottom: 16, mostBars: 46 };
const BUCKETS_PER_OCTAVE = 16;
const PERCENTILES = /** @type {const} */ (["p50", "p90", "p99"]);

/**
 * Counts in the profile's buckets, which cut each power of two into equal parts.
 * @param {number} number above zero
 */
function bucketPosition(number) {
  const octave = Math.floor(Math.log2(number));
  return (octave + number / 2 ** octave - 1) * BUCKETS_PER_OCTAVE;
}

/** @param {number} position */
function bucketEdge(position) {
  const octave = Math.floor(position / BUCKETS_PER_OCTAVE);
  return 2 ** octave * (1 + position / BUCKETS_PER_OCTAVE - octave);
}

/**
 * Joins neighbouring buckets until they fit. Zeros, which the axis has no place for, go first.
 * @param {[edge: number, count: number][]} buckets
 */
function histogramBars(buckets) {
  const positions = buckets.flatMap(([edge]) => (edge > 0 ? [bucketPosition(edge)] : []));
  const first = (positions[0] ?? 1) - Number(positions.length < buckets.length);
  const span = (positions.at(-1) ?? first) + 1 - first;
  const step = Math.ceil(span / HISTOGRAM.mostBars);
  /** @type {number[]} */
  const counts = new Array(Math.ceil(span / step)).fill(0);
  /** @param {number} number @returns {number} in bars from the left */
  const place = (number) => (number > 0 ? Math.max(bucketPosition(number) - first, 0) / step : 0);
  for (const [edge, count] of buckets) counts[Math.floor(place(edge))] += count;
  return { counts, place, edgeOf: (/** @type {number} */ bar) => bucketEdge(first + bar * step) };
}

/**
 * Each percentile has a line of text to itself, since they are often close together.
 * @param {string} text
 * @param {number} x
 * @param {number} line
 */
function percentileMark(text, x, line) {
  const y = 10 + 13 * line;
  const onTheLeft = x > HISTOGRAM.width - 80;
  const anchor = { x: x + (onTheLeft ? -4 : 4), "text-anchor": onTheLeft ? "end" : "start" };
  return [
    shape("line", { x1: x, x2: x, y1: y - 8, y2: HISTOGRAM.top + HISTOGRAM.height }),
    shape("text", { class: "percentile", y, ...anchor }, text),
  ];
}

/** @param {Value} value @param {Metric} metric */
function drawHistogram(value, metric) {
  const { width, top, height, bottom } = HISTOGRAM;
  const quantity = (/** @type {number | undefined} */ number) =>
    formatQuantity(number, metric.unit);
  const { counts, place, edgeOf } = histogramBars(value.histogram ?? []);
  const barWidth = width / counts.length;
  const most = Math.max(...counts);
  const bars = counts.flatMap((count, bar) => {
    if (!count) return [];
    const tall = Math.max((height * count) / most, 2); // one slow lap among a million must show
    const range = `${quantity(bar ? edgeOf(bar) : value.min)} to ${quantity(edgeOf(bar + 1))}`;
    const box = { x: bar * barWidth, y: top + height - tall, width: barWidth - 1, height: tall };
    return [shape("rect", box, shape("title", {}, `${counted(count, "lap")} of ${range}`))];
  });
  const marks = PERCENTILES.flatMap((name, line) => {
    const number = value[name];
    if (number === undefined) return [];
    const x = Math.min(place(number) * barWidth, width - 1);
    return percentileMark(`${name} ${quantity(number)}`, x, line);
  });
  const y = top + height + bottom - 3;
  return shape(
    "svg",
    { viewBox: `0 0 ${width} ${top + height + bottom}`, role: "img", "aria-label": "Histogram" },
    ...bars,
    ...marks,
    shape("text", { y }, `min ${quantity(value.min)}`),
    shape("text", { x: width, y, "text-anchor": "end" }, `max ${quantity(value.max)}`),
  );
}

/**
 * Of the chosen metric, or else of the first that has one.
 * @param {View} view
 * @param {TreeNode} node
 */
function lapHistogram({ profile, metric: chosen }, node) {
  for (const metric of [chosen, ...profile.metrics.values()]) {
    const value = valueIn(node, metric.name);
    if (!value?.histogram?.length) continue;
    const caption = element("figcaption", "", `Laps by ${metric.name}, on a log scale`);
    return [element("figure", "histogram", caption, drawHistogram(value, metric))];
  }
  return [];
}
