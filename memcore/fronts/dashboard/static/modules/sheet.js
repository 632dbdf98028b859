// Drawing one item, with the label that is being written for it.
import { element, marked } from "./text.js";

const LONG_TEXT = 300;

export function keyed(key, words, className = "") {
  const button = element("button", className, element("kbd", "", key.toUpperCase()), ` ${words}`);
  button.dataset.key = key;
  return button;
}

export function drawItem(node, sheet, draft, withUser) {
  const subject = element("p", "subject", ...marked(sheet.text, { chosen: draft.words, cursor: cursorIn(undefined, draft) }));
  subject.classList.toggle("long", sheet.text.length > LONG_TEXT);
  subject.dir = "auto";
  const facts = sheet.facts.filter(([name]) => name !== "Context");
  const opinions = element("div", "opinions");
  opinions.innerHTML = sheet.verdicts; // escaped by its template
  node.replaceChildren(
    element("h3", "", ...(withUser ? [element("bdi", "user", sheet.user), " · "] : []), `${sheet.look.noun} · step ${sheet.step}`),
    ...(sheet.before ? [list([[sheet.look.before, sheet.before]])] : []),
    subject,
    list(facts),
    opinions,
  );
}

export function drawChoices(node, sheet, draft) {
  const buttons = (faults) =>
    sheet.choices
      .filter(({ fault }) => Boolean(fault) === faults)
      .map(({ key, label, meaning, outcome, verdict, fault }) => {
        const isGiven = verdict === draft.verdict && fault === draft.fault;
        const words = faults ? label : label[0].toUpperCase() + label.slice(1);
        const button = keyed(key, draft.decision && verdict === "unsure" ? "Leave open" : words, isGiven ? `${outcome} given` : outcome);
        return Object.assign(button, { title: meaning });
      });
  node.replaceChildren(element("p", "", ...buttons(false)), element("p", "", ...buttons(true)));
}

export function drawEvidence(node, sheet, draft, withDialogue) {
  const hasEvidence = sheet.messages.some(({ cited }) => cited);
  const isAlone = sheet.kind === "message" || !hasEvidence;
  const shown = sheet.messages.filter(({ cited }) => cited || withDialogue || isAlone);
  const later = sheet.later.filter((message) => !shown.some(({ id }) => id === message.id));
  const context = sheet.facts.filter(([name]) => name === "Context");
  const given = sheet.look.noun === "search" ? "What the search returned" : "What the answerer was given";
  node.replaceChildren(
    element("h3", "", withDialogue || isAlone ? "The dialogue" : "The evidence"),
    ...(hasEvidence ? [] : [nothingCited(sheet)]),
    ...shown.map((message) => quote(message, draft)),
    ...(later.length ? laterWords(later, draft) : []),
    ...context.flatMap(([, text]) => [element("h3", "", given), element("div", "message", element("p", "small", text))]),
  );
}

/** The link opens a new tab, which keeps the label that is being written. */
function nothingCited({ run, step }) {
  const link = element("a", "", "Read the rest in a new tab");
  Object.assign(link, { href: `/?${new URLSearchParams({ run, step })}`, target: "_blank" });
  return element("p", "quiet", "It cites nothing, so these are only the messages around its step. ", link);
}

function laterWords(messages, draft) {
  return [
    element("h3", "", "Said later"),
    element("p", "quiet small", "The closest later messages, as shown for every memory. Does one make it out of date?"),
    element("div", "later", ...messages.map((message) => quote(message, draft))),
  ];
}

function quote(message, draft) {
  const chosen = draft.evidence.filter((span) => span.message === message.id).map(({ start, end }) => [start, end]);
  const words = element("p", "", ...marked(message.text, { source: message.sources, chosen, cursor: cursorIn(message.id, draft) }));
  words.dataset.message = message.id;
  words.dir = "auto";
  const header = element("header", "", element("b", "", message.speaker), element("time", "", message.when));
  return element("div", message.cited ? "message quote cited" : "message quote", header, words);
}

function cursorIn(message, { cursor }) {
  return cursor && cursor.message === message ? [[cursor.start, cursor.end]] : [];
}

function list(facts) {
  return element("dl", "facts", ...facts.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]));
}
