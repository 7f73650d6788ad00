import { count, listNames } from "../../core/wording.ts";
import { shortId } from "../../git/revisions.ts";
import type { TaskGate } from "../../tasks/log/events.ts";
import type { AttemptStatus, LoopStatus, TaskStatus } from "../../tasks/status.ts";
import { type Content, type Markup, markup } from "../html/html_markup.ts";
import { badge, htmlPage, type Tone } from "../html/html_page.ts";
import { digest, spending, tally } from "./task_digest.ts";
import { GRAPH_STYLE, STATE_TONES, taskGraph } from "./task_graph.ts";

const GATE_TONES: Record<TaskGate["status"], Tone> = {
  passed: "good",
  warned: "warn",
  failed: "bad",
  "not-applicable": "plain",
  "not-reached": "plain",
};

const GATE_MARKS: Record<TaskGate["status"], string> = {
  passed: "✓",
  warned: "!",
  failed: "✗",
  "not-applicable": "–",
  "not-reached": "·",
};

const STYLE = `${GRAPH_STYLE}
.banner h2 { margin: 1rem 0 .25rem; }
.banner ul { margin: 0; padding-left: 1.25rem; }
.task { border-left: 4px solid var(--tone); }
.task:target { outline: 2px solid var(--tone); }
.task ul { margin: .4rem 0; padding-left: 1.25rem; }
.task details { margin-top: .5rem; padding-top: .5rem; border-top: 1px solid var(--line); }
.task summary .badge { margin-left: .3rem; }
.task th { width: 5.5rem; }
.task td:nth-child(2) { width: 8rem; }
@media (max-width: 40rem) {
  .task tr { display: flex; flex-wrap: wrap; }
  .task td:nth-child(2) { flex: 1; }
  .task td:last-child { flex-basis: 100%; padding: 0 0 .4rem; border: 0; }
}`;

/** `nox status` as one page: the task graph, and each attempt's gates. */
export function renderTaskPage(status: LoopStatus): string {
  const { tasks, project, plan, approved_by, spec_hash, decisions, next } = status;
  const isDone = tasks.length > 0 && tasks.every(({ state }) => state === "verified");
  const tone = decisions.length > 0 ? "bad" : isDone ? "good" : plan === "active" ? "info" : "warn";
  const asking = [...new Set(decisions.map(({ task }) => task ?? "The whole result"))];
  const need = `${listNames(asking, 3)} ${asking.length > 1 ? "need" : "needs"} a human; `;
  const headline = `${asking.length > 0 ? need : ""}${tally(status)}`;
  const sections = digest(status).map(({ title, items }) =>
    markup`<h2>${title}</h2><ul>${
      items.map((lines) => markup`<li>${lines.map((line) => markup`<div>${withCode(line)}</div>`)}</li>`)
    }</ul>`
  );
  const facts = [
    project,
    `plan ${plan}`,
    approved_by && `approved by ${approved_by}`,
    spec_hash?.slice(0, 19),
  ];
  const body = markup`<header class="banner ${tone}"><h1>${headline}</h1>${sections}
<p>${spending(status)}</p><p><strong>Next:</strong> ${withCode(next)}</p>
<p class="muted">${facts.filter(Boolean).join(" · ")}</p></header>
${tasks.length > 0 && markup`<h2>Task graph</h2>${taskGraph(tasks)}<h2>Tasks</h2>${tasks.map(card)}`}`;
  return htmlPage(`nox: ${headline}`, body, STYLE);
}

function card(task: TaskStatus): Markup {
  const { id, title, type, state, attempts, max_attempts, blocked_by, commit, escalation, criteria, scope } =
    task;
  const facts = [
    type,
    `${attempts} of ${count(max_attempts, "attempt")} used`,
    `writes ${[...new Set([...scope.writable_globs, ...scope.creatable_globs])].join(", ")}`,
    blocked_by.length > 0 && `waits for ${blocked_by.join(", ")}`,
    commit && `commit ${shortId(commit)}`,
    task.unchecked && `unchecked: ${task.unchecked}`,
    task.warning && `warning: ${task.warning}`,
  ];
  const items = criteria.map(({ statement, selector }) =>
    markup`<li>${statement} <code class="muted">${selector}</code></li>`
  );
  return markup`<section class="card task ${STATE_TONES[state]}" id="task-${id}">
<h3>${id}: ${title} ${badge(STATE_TONES[state], state)}</h3>
<p class="muted">${facts.filter(Boolean).join(" · ")}</p>
${
    escalation &&
    markup`<p class="prose"><strong>Needs a human (${escalation.reason}):</strong> ${escalation.detail}</p>`
  }
${items.length > 0 && markup`<ul>${items}</ul>`}
${task.history.map((each, at) => attempt(each, state !== "verified" && at === task.history.length - 1))}
</section>`;
}

function attempt({ attempt, verdict, at, proof, gates }: AttemptStatus, open: boolean): Markup {
  const marks = gates.map(({ name, status }) => badge(GATE_TONES[status], `${GATE_MARKS[status]} ${name}`));
  const rows = gates.map(({ name, status, reasons, output }) =>
    markup`<tr><th>${name}</th><td>${badge(GATE_TONES[status], status)}</td>
<td>${reasons.map((reason) => markup`<div>${reason}</div>`)}${
      output && markup`<pre>${output}</pre>`
    }</td></tr>`
  );
  return markup`<details${open && markup` open`}>
<summary>Attempt ${attempt} ${verdict === "pass" ? "passed" : "was rejected"} ${marks}</summary>
<table>${rows}</table><p class="muted">${at} · <code>${proof}</code></p></details>`;
}

function withCode(text: string): Content {
  return text.split("`").map((piece, at) => at % 2 ? markup`<code>${piece}</code>` : piece);
}
