// Drawing one item, with the label that is being written for it.
import { element, marked } from "./text.js";

const LONG_TEXT = 300;

export function keyed(key, words, className = "") {
  const button = element("button", className, element("kbd", "", key.toUpperCase()), ` ${words}`);
  button.dataset.key = key;
  return button;
}

export function drawItem(node, sheet, draft, withUser) {
  const subject = element("p", "subject", ...marked(sheet.text, { chosen: draft.words }));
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
      .map(({ key, label, outcome, verdict, fault }) => {
        const isGiven = verdict === draft.verdict && fault === draft.fault;
        return keyed(key, faults ? label : label[0].toUpperCase() + label.slice(1), isGiven ? `${outcome} given` : outcome);
      });
  node.replaceChildren(element("p", "", ...buttons(false)), element("p", "", ...buttons(true)));
}

export function drawEvidence(node, sheet, draft, withDialogue) {
  const hasEvidence = sheet.messages.some(({ cited }) => cited);
  const isAlone = sheet.kind === "message" || !hasEvidence;
  const shown = sheet.messages.filter(({ cited }) => cited || withDialogue || isAlone);
  const context = sheet.facts.filter(([name]) => name === "Context");
  const given = sheet.look.noun === "search" ? "What the search returned" : "What the answerer was given";
  node.replaceChildren(
    element("h3", "", withDialogue || isAlone ? "The dialogue" : "The evidence"),
    ...(hasEvidence ? [] : [element("p", "quiet", "It cites nothing.")]),
    ...shown.map((message) => quote(message, draft)),
    ...context.flatMap(([, text]) => [element("h3", "", given), element("div", "message", element("p", "small", text))]),
  );
}

function quote(message, draft) {
  const chosen = draft.evidence.filter((span) => span.message === message.id).map(({ start, end }) => [start, end]);
  const words = element("p", "", ...marked(message.text, { source: message.sources, chosen }));
  words.dataset.message = message.id;
  words.dir = "auto";
  const header = element("header", "", element("b", "", message.speaker), element("time", "", message.when));
  return element("div", message.cited ? "message quote cited" : "message quote", header, words);
}

function list(facts) {
  return element("dl", "facts", ...facts.flatMap(([name, text]) => [element("dt", "", name), element("dd", "", text)]));
}
