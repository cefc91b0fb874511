// Names and messages come from tables and configurations, so they only ever become textContent.

const REFRESH_MILLIS = 2000;
const TIMEOUT_MILLIS = 10000;
const CHART_HEIGHT = 20;
const QUIET_RATES = Array(60).fill(0);
// A browser lays out a few hundred rows at once, and takes seconds for thousands.
const ROWS_PER_STEP = 200;
const WORST_FIRST = ["stopped", "retrying", "paused", "behind", "starting", "current"];
// These are no states, so they are counted apart.
const WARNINGS = {
  risk: {words: "with history at risk", holds: status => status.pause?.historyAtRisk},
  gap: {words: "not whole", holds: status => status.gap},
};
const TROUBLE = ["stopped", "retrying", ...Object.keys(WARNINGS)];

const table = document.getElementById("feeds");
const filter = document.getElementById("filter");
const more = document.getElementById("more");
const rows = new Map();
const rateFormat = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});

let feeds = [];
let rowLimit = ROWS_PER_STEP;
let answeredAt = new Date();

function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

// Text that has not changed is left alone, so that a selection in it survives a refresh.
function setText(parent, selector, text) {
  const element = parent.querySelector(selector);
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

function setChildren(parent, items, toNodes) {
  const content = JSON.stringify(items);
  if (parent.dataset.content !== content) {
    parent.dataset.content = content;
    parent.replaceChildren(...items.flatMap(toNodes));
  }
}

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function age(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit}`;
}

function lag({lagKnown, lagVersions, lagSeconds}) {
  return !lagKnown ? "unknown" : lagVersions === 0 ? "none" : `${count(lagVersions, "version")}, ${age(lagSeconds)}`;
}

function drawChart(row, rates) {
  const peak = Math.max(...rates);
  const points = rates.map((rate, at) => `${at},${CHART_HEIGHT * (1 - rate / (peak || 1))}`).join(" ");
  row.querySelector("polyline").setAttribute("points", points);
  row.querySelector("polygon").setAttribute("points", `0,${CHART_HEIGHT} ${points} ${rates.length - 1},${CHART_HEIGHT}`);
  setText(row, "svg title", `At most ${rateFormat.format(peak)} records a second`);
}

function commandLine(command) {
  const line = fromTemplate("command");
  const button = line.querySelector("button");
  setText(line, "code", command);
  button.addEventListener("click", () => {
    // The newer clipboard API is not offered to a page that comes from another host without TLS.
    getSelection().selectAllChildren(line.querySelector("code"));
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => button.textContent = "Copy", REFRESH_MILLIS);
  });
  return line;
}

function fillNote(row, note, commands) {
  row.hidden = !note;
  setText(row, ".code", note?.code ?? "");
  setText(row, ".message", note?.message ?? "");
  setChildren(row.querySelector(".commands"), commands, commandLine);
}

// The share that is sent stands still during a sort, so the bar shows the sort meanwhile.
function fillProgress(row, {table, part, progress}, text) {
  row.hidden = !progress;
  if (progress) {
    const bar = row.querySelector("progress");
    const isSorting = progress.sorted != null;
    bar.value = progress.sorted ?? progress.done;
    bar.classList.toggle("sorting", isSorting);
    bar.setAttribute("aria-label", `${table} ${part}: ${isSorting ? "sorting" : progress.kind}`);
    setText(row, ".figures", text);
  }
}

function fillPause(row, pause) {
  row.hidden = !pause?.message;
  row.classList.toggle("risk", pause?.historyAtRisk ?? false);
  setText(row, "strong", pause?.historyAtRisk ? "History at risk:" : "Paused:");
  setText(row, ".message", pause?.message ?? "");
}

function fill(row, {status, rates, problemCommands, gapCommands, progressText}) {
  row.dataset.state = status.state;
  setText(row, ".name", status.table);
  setText(row, ".part", status.part);
  setText(row, ".topic", status.topic);
  setText(row, ".state", status.state);
  setText(row, ".version", status.version == null || status.version < 0 ? "–" : String(status.version));
  setText(row, ".lag", lag(status));
  setText(row, ".rate", rateFormat.format(status.progress?.recordsPerSecond ?? rates.at(-1) ?? 0));
  setText(row, ".owner", status.owner ?? "none");
  drawChart(row, rates.length > 0 ? rates : QUIET_RATES);
  fillProgress(row.querySelector(".progress"), status, progressText);
  fillPause(row.querySelector(".pause"), status.pause);
  fillNote(row.querySelector(".problem"), status.problem, problemCommands);
  fillNote(row.querySelector(".gap"), status.gap, gapCommands);
}

function matching() {
  const words = filter.value.toLowerCase().split(/\s+/);
  return feeds.filter(({status}) => {
    const warnings = Object.values(WARNINGS).filter(({holds}) => holds(status)).map(warning => warning.words);
    const text = [
      status.table, status.part, status.topic, status.state, status.owner,
      status.problem?.code, status.gap?.code, status.progress?.kind, ...warnings,
    ].join(" ").toLowerCase();
    return words.every(word => text.includes(word));
  });
}

// Only trouble moves a row, because a busy table flickers between current and behind.
function urgency({status}) {
  const rank = TROUBLE.findIndex(trouble => trouble === status.state || WARNINGS[trouble]?.holds(status));
  return rank < 0 ? TROUBLE.length : rank;
}

function showRows() {
  const found = matching().sort((one, other) => urgency(one) - urgency(other));
  const gone = new Set(rows.keys());
  let previous = table.tHead;
  for (const feed of found.slice(0, rowLimit)) {
    const key = `${feed.status.part} ${feed.status.table}`;
    const row = rows.get(key) ?? fromTemplate("feed");
    rows.set(key, row);
    gone.delete(key);
    fill(row, feed);
    if (previous.nextElementSibling !== row) {
      previous.after(row);
    }
    previous = row;
  }
  for (const key of gone) {
    rows.get(key).remove();
    rows.delete(key);
  }

  more.hidden = found.length <= rowLimit;
  const isAllFilteredOut = found.length === 0 && feeds.length > 0;
  document.getElementById("shown").hidden = more.hidden && !isAllFilteredOut;
  setText(document, "#shown", isAllFilteredOut ? `Nothing matches “${filter.value.trim()}”.`
      : `These are the first ${rowLimit} of ${found.length.toLocaleString("en")}, with any trouble at the top.`);
}

// A table counts once, in the worse of the states of its lines and its rows.
function tally() {
  const counted = new Set();
  const groups = WORST_FIRST.flatMap(state => {
    const before = counted.size;
    feeds.filter(({status}) => status.state === state).forEach(({status}) => counted.add(status.table));
    return counted.size === before ? [] : [{state, text: `${(counted.size - before).toLocaleString("en")} ${state}`}];
  });
  for (const [state, {words, holds}] of Object.entries(WARNINGS)) {
    const tables = new Set(feeds.filter(({status}) => holds(status)).map(({status}) => status.table)).size;
    if (tables > 0) {
      groups.push({state, text: `${tables.toLocaleString("en")} ${words}`});
    }
  }
  return {tables: counted.size, groups};
}

function showHeader(lead, groups, banners) {
  setChildren(document.getElementById("summary"), [lead, ...groups], (group, at) => {
    if (at === 0) {
      return lead;
    }
    const badge = document.createElement("span");
    badge.dataset.state = group.state;
    badge.textContent = group.text;
    return at === 1 ? badge : [group.state in WARNINGS ? "; " : ", ", badge];
  });
  setChildren(document.getElementById("banners"), banners, ({title, message}) => {
    const banner = fromTemplate("banner");
    setText(banner, "strong", `${title}:`);
    setText(banner, "span", message);
    return banner;
  });
  const trouble = new Set([
    ...groups.filter(({state}) => TROUBLE.includes(state)).map(({text}) => text),
    ...banners.map(({title}) => title),
  ]);
  document.title = trouble.size === 0 ? "deltafeed" : `${[...trouble].join(", ")} · deltafeed`;
}

function showAnswer(answer) {
  feeds = answer.feeds;
  const {tables, groups} = tally();
  showHeader(tables === 0 ? "No table is published." : `${count(tables, "table")}: `, groups, answer.banners);
  setText(document, "#publishers", `${count(answer.publishers.length, "publisher")}: ${answer.publishers.join(", ")}.`);
  showRows();
}

function showSilence() {
  showHeader("", [{state: "away", text: "State unknown"}], [{
    title: "No answer",
    message: `The publisher has not answered since ${answeredAt.toLocaleTimeString()}. The list shows what it said then.`,
  }]);
}

async function refresh() {
  const answer = await fetch("page.json", {signal: AbortSignal.timeout(TIMEOUT_MILLIS)})
      .then(response => response.ok ? response.json() : null)
      .catch(() => null);
  setTimeout(refresh, REFRESH_MILLIS);
  table.classList.toggle("stale", !answer);
  if (answer) {
    answeredAt = new Date();
    showAnswer(answer);
  } else {
    showSilence();
  }
}

new ResizeObserver(([{target}]) => {
  document.documentElement.style.setProperty("--header-height", `${target.getBoundingClientRect().height}px`);
}).observe(document.querySelector("header"));
filter.addEventListener("input", () => {
  rowLimit = ROWS_PER_STEP;
  showRows();
});
more.addEventListener("click", () => {
  rowLimit += ROWS_PER_STEP;
  showRows();
});
refresh();
