// A heat map for each launch sweep: the time of every pair of blocks and threads that was tried.

/**
 * @typedef {{node: TreeNode, blocks: number, threads: number, status: string, time: number | undefined}} Trial
 */

const SWEEPS_AT_A_TIME = 12;
const SLOWEST_SHADE = 4;

/** @param {TreeNode} sweep @returns {Trial[]} */
function readTrials(sweep) {
  return sweep.children.flatMap((node) => {
    const { blocks, threads, status = "" } = node.attributes;
    if (node.kind !== "trial" || typeof blocks !== "number" || typeof threads !== "number")
      return [];
    return [
      { node, blocks, threads, status: String(status), time: valueIn(node, "trial_time")?.mean },
    ];
  });
}

/**
 * Only a trial that is "ok" gets a shade: a wrong result must not look like a good choice.
 * @param {View} view
 * @param {Trial} trial
 * @param {number | undefined} fastest
 * @param {boolean} best
 */
function trialCell(view, { node, blocks, threads, status, time }, fastest, best) {
  const slowdown =
    status === "ok" && time !== undefined ? (fastest ? time / fastest : 1) : undefined;
  const text = slowdown === undefined ? shortened(status, 16) : formatQuantity(time, "ns");
  const cell = element("td", "trial", text, ...flagBadges(node.flags));
  if (slowdown === undefined) {
    cell.classList.add("untimed");
    cell.classList.toggle("failed", !["ok", "pruned", ""].includes(status));
  } else {
    const shade = (Math.log(slowdown) / Math.log(SLOWEST_SHADE)) * 2;
    const percent = (/** @type {number} */ part) => `${Math.min(Math.max(part, 0), 1) * 100}%`;
    cell.classList.add("timed");
    cell.style.setProperty("--to-middling", percent(shade));
    cell.style.setProperty("--to-slow", percent(shade - 1));
  }
  cell.classList.toggle("best", best);
  cell.tabIndex = best ? 0 : -1;
  /** @type {Fact[]} */
  const facts = [
    ["blocks × threads", `${blocks} × ${threads}`],
    ["status", status],
    ["time", formatQuantity(time, "ns")],
    ["against the fastest", slowdown === undefined ? "" : `${slowdown.toFixed(2)}×`],
  ];
  linkToNode(cell, view, node, () => facts.filter(([, shown]) => shown));
  return cell;
}

/** @param {View} view @param {TreeNode} sweep @param {Trial[]} trials */
function heatMap(view, sweep, trials) {
  const steps = (/** @type {"blocks" | "threads"} */ axis) =>
    [...new Set(trials.map((trial) => trial[axis]))].sort((a, b) => a - b);
  const header = (/** @type {string} */ scope, /** @type {string} */ text) =>
    withAttributes(element("th", "", text), { scope });
  const byShape = new Map(trials.map((trial) => [`${trial.blocks} ${trial.threads}`, trial]));
  const fastest = largest(
    trials.flatMap(({ status, time }) => (status === "ok" ? (time ?? []) : [])),
    (time) => -time,
  );
  const { best_blocks, best_threads } = sweep.attributes;
  const columns = steps("threads");
  const table = element(
    "table",
    "",
    element(
      "tr",
      "",
      header("col", "blocks \\ threads"),
      ...columns.map((threads) => header("col", formatCount(threads))),
    ),
  );
  for (const blocks of steps("blocks")) {
    table.append(
      element(
        "tr",
        "",
        header("row", formatCount(blocks)),
        ...columns.map((threads) => {
          const trial = byShape.get(`${blocks} ${threads}`);
          return trial
            ? trialCell(view, trial, fastest, blocks === best_blocks && threads === best_threads)
            : element("td");
        }),
      ),
    );
  }
  return element("div", "heat-map", table);
}

/** @param {View} view @param {TreeNode} sweep */
function sweepFigure(view, sweep) {
  const trials = readTrials(sweep);
  const { best_blocks, best_threads, problem_size, advice, no_advice } = sweep.attributes;
  const chosen = typeof best_blocks === "number" && typeof best_threads === "number";
  const notes = [
    chosen
      ? `best: ${counted(best_blocks, "block")} of ${counted(best_threads, "thread")}`
      : "no best shape",
    advice && `advice: ${advice}`,
    no_advice && `no advice, as ${no_advice}`,
    typeof problem_size === "number" && `problem size ${formatCount(problem_size)}`,
    counted(trials.length, "trial"),
    sweep.parent?.parent && `in ${shortened(sweep.parent.name, 60)}`,
  ];
  const caption = element(
    "figcaption",
    "",
    element("b", "", sweep.name),
    ...flagBadges(sweep.flags),
    element("small", "", notes.filter(Boolean).join(" · ")),
  );
  return element("figure", "", caption, trials.length ? heatMap(view, sweep, trials) : "");
}

/** @param {View} view */
function showSweeps(view) {
  const waiting = view.profile.nodes.filter(({ kind }) => kind === "sweep");
  byId("sweep-section").hidden = !waiting.length;
  const more = byId("more-sweeps");
  const showMore = () => {
    byId("sweeps").append(
      ...waiting.splice(0, SWEEPS_AT_A_TIME).map((sweep) => sweepFigure(view, sweep)),
    );
    more.textContent = `Show more (${formatCount(waiting.length)} left)`;
    more.hidden = !waiting.length;
  };
  more.addEventListener("click", showMore);
  showMore();
}
