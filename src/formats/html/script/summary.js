// What ran and where, its main figures, and every reason to doubt them.

/**
 * The reader passes descriptions on unchecked, so a list may be anything.
 * @param {unknown} list
 * @returns {any[]}
 */
function asList(list) {
  return Array.isArray(list) ? list : [];
}

/** @param {unknown} value */
function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}

/** @param {ProfileFile} file */
function showTitle({ process, hardware }) {
  const command = asList(process?.command).map(asText);
  const program = command[0]?.split("/").pop() || "profile";
  document.title = `${program} · tmr`;
  byId("program").textContent = program;
  byId("command").textContent = command.join(" ");
  const gpus = new Set(asList(hardware?.gpus).map((gpu) => gpu?.name));
  byId("machine").textContent = [
    process?.processes > 1 && counted(process?.processes, "process", "processes"),
    process?.host,
    process?.rank !== undefined && !(process.processes > 1) && `rank ${asText(process.rank)}`,
    hardware?.cpu_model,
    ...gpus,
  ]
    .filter(Boolean)
    .map(asText)
    .join(" · ");
}

/**
 * Uses one thread's time, since a sum over threads is not elapsed time.
 * @param {Profile} profile
 * @returns {Fact[]}
 */
function longestRegion(profile) {
  const timed = outermostWith(profile, "wall_clock").flatMap((node) => {
    const value = valueIn(node, "wall_clock") ?? {};
    const summed = isSummedOverWorkers(value);
    const time = summed ? (value.thread_max ?? value.process_max) : value.sum;
    const note = summed
      ? `${node.name}, slowest ${value.thread_max === undefined ? "process" : "thread"}`
      : node.name;
    return time === undefined ? [] : [{ time, note, mark: value.partial ? ">" : "" }];
  });
  const longest = largest(timed, ({ time }) => time);
  return longest
    ? [["Longest region", longest.mark + formatQuantity(longest.time, "ns"), longest.note]]
    : [];
}

/**
 * In UTC, so that the page reads the same everywhere.
 * @param {ProfileFile} file
 * @returns {Fact[]}
 */
function timeOfRun({ process }) {
  const [began, ended] = [process?.began, process?.ended].map((text) => Date.parse(asText(text)));
  if (!(began <= ended)) return [];
  const [first, last] = [began, ended].map((time) => new Date(time).toISOString().split(/[T.]/));
  const end = last.slice(first[0] === last[0] ? 1 : 0, 2).join(" ");
  const span = `${first[0]} ${first[1]} to ${end} UTC`;
  return [["Run", formatQuantity((ended - began) * 1e6, "ns"), span]];
}

/** @param {Profile} profile */
function showFigures(profile) {
  const figures = longestRegion(profile);
  const gpuTime = profile.metrics.get("gpu_time");
  const total = addSums(outermostWith(profile, "gpu_time"), "gpu_time");
  if (gpuTime && total)
    figures.push(["GPU time", formatValue(total, gpuTime), "summed over all work"]);
  const kernels = profile.nodes.filter(({ kind }) => kind === "kernel");
  if (kernels.length) {
    const launches = kernels.reduce((sum, { laps }) => sum + laps, 0);
    const names = new Set(kernels.map(({ name }) => name));
    figures.push(["Launches", formatCount(launches), `of ${counted(names.size, "kernel")}`]);
  }
  const depth = largest(profile.nodes, (node) => node.depth)?.depth ?? 0;
  figures.push(["Nodes", formatCount(profile.nodes.length - 1), `in ${counted(depth, "level")}`]);
  figures.push(...timeOfRun(profile.file));
  for (const [name, text, note = ""] of figures) {
    const figure = element("dd", "", text, element("small", "", note));
    byId("figures").append(element("div", "", element("dt", "", name), figure));
  }
}

/**
 * Links from the bar, so that notices are in sight wherever the page is scrolled to.
 * @param {string} text
 * @param {boolean} critical
 */
function linkToNotices(text, critical) {
  const link = element("a", critical ? "badge critical" : "badge", text);
  byId("notice-links").append(withAttributes(link, { href: "#notices" }));
}

/** @param {ProfileFile} file */
function showDiagnostics({ diagnostics, process }) {
  const snapshot = {
    severity: "warning",
    code: "snapshot",
    count: 1,
    message: "The program had not ended.",
  };
  const entries = process?.complete === false ? [snapshot, ...diagnostics] : diagnostics;
  const critical = entries.filter(({ severity }) => severity === "critical");
  const warnings = entries.filter(({ severity }) => severity !== "critical");
  for (const { severity, code, count, message } of [...critical, ...warnings]) {
    byId("diagnostics").append(
      element(
        "li",
        severity,
        element("b", "", code),
        element("span", "message", message),
        count > 1 ? `${severity}, ${counted(count, "time")}` : severity,
      ),
    );
  }
  if (critical.length) linkToNotices(`${formatCount(critical.length)} critical`, true);
  if (warnings.length) linkToNotices(counted(warnings.length, "warning"), false);
}

/** @param {View} view */
function showFlags(view) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const flagged = view.profile.nodes.filter(({ warnings }) => warnings.length);
  for (const { warnings } of flagged)
    for (const flag of warnings) counts.set(flag, (counts.get(flag) ?? 0) + 1);
  for (const [flag, count] of counts) {
    const query = FLAG_QUERY + flag;
    const find = button("badge", `${flag} · ${formatCount(count)}`, () =>
      view.search(view.query === query ? "" : query),
    );
    find.title = "Show only these nodes";
    byId("flags").append(element("span", "", find, flagMeaning(flag)));
  }
  if (flagged.length) linkToNotices(`${formatCount(flagged.length)} flagged`, false);
}

/** @param {ProfileFile} file */
function showRun({ process, hardware, metadata, tallies, settings }) {
  const { command: _command, ...rest } = process ?? {};
  const { gpus, ...host } = hardware ?? {};
  /** @type {[string, object | undefined][]} */
  const groups = [
    ["Process", rest],
    ["Host", host],
  ];
  for (const gpu of asList(gpus)) groups.push(["GPU", gpu]);
  groups.push(["Metadata", metadata], ["Tallies", tallies], ["Settings", settings]);
  for (const [title, group] of groups) {
    /** @type {Fact[]} */
    const facts = Object.entries(group ?? {}).map(([name, value]) => [
      name,
      name.endsWith("_bytes") && typeof value === "number"
        ? formatQuantity(value, "bytes")
        : asText(value),
    ]);
    if (facts.length)
      byId("run").append(element("div", "", element("h3", "", title), factList(facts)));
  }
}

/** @param {View} view */
function showSummary(view) {
  const { file } = view.profile;
  showTitle(file);
  showFigures(view.profile);
  showDiagnostics(file);
  showFlags(view);
  byId("notices").hidden = !byId("notice-links").hasChildNodes();
  showRun(file);
}
