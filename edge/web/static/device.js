// Keeping the work safe: sync, downloads, files coming back, and shutting down.

import { button, card, confirmed, count, date, field, fill, form, h, length, onChange, say, submit } from "./elements.js";
import { get, post, recorder, upload } from "./server.js";

const size = (bytes) => (bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

function actionCard({ action, title, button: text, fields }) {
  const inputs = fields.map(([name, , secret]) => h("input", { name, type: secret ? "password" : "text", autocomplete: "off", autocapitalize: "off" }));
  const status = h("p.lines");

  async function run() {
    const values = Object.fromEntries(inputs.map((input) => [input.name, input.value]));
    say((await post("action", { action, values })).message);
    for (const input of inputs) input.value = "";
  }
  const controls = form("stack", run, fields.map(([, label], place) => field(label, inputs[place])), h("div.row", submit(text, "")));
  return { status, element: card(title, status, controls) };
}

export async function deviceView() {
  const [copies, syncing, totals, results] = [h("div.stack"), h("div.stack"), h("p"), h("ul.stack", { id: "results", role: "status" })];
  const files = h("input", { type: "file", id: "import-files", multiple: true, onchange: bringIn });
  const first = await get("device");
  const actions = new Map(first.actions.map((action) => [action.action, actionCard(action)]));
  let asking = false;

  const draw = onChange(({ sync, takes, seconds, bytes, problems, actions: now }) => {
    totals.textContent = `${count(takes, "take")}, ${length(seconds)}, ${size(bytes)}.`;
    for (const { action, status } of now) if (actions.has(action)) actions.get(action).status.textContent = status;
    if (!sync) return fill(copies, h("p", "Counting…"));
    const alone = sync.takes_without_copy;
    fill(copies,
      h("p", h(alone ? "span.figure.fault" : "span.figure", { id: "alone" }, alone.toLocaleString("en")), ` ${alone === 1 ? "take has" : "takes have"} no second copy`),
      h("p.quiet", "A take counts as copied once the hub or a verified backup holds its sound."),
      problems.map((problem) => h("p.fault", problem)));
    fill(syncing, !sync.configured ? h("p", "No hub is set up. Put the enrolment file that the hub gave into the project.") : [
      h("p", h("b", sync.connected ? "The hub is in reach. " : "The hub is out of reach. "),
        sync.owed_takes ? `Waiting to be sent: ${count(sync.owed_takes, "take")}. ` : "Nothing is waiting to be sent. ",
        sync.last_synced && `Last synced ${date(sync.last_synced)}.`),
      sync.error && h("p.quiet", sync.error),
      sync.held_back.map((reason) => h("p.quiet", `Held back, ${reason}.`)),
      h("div.row", button("Sync now", async () => (await post("sync"), say("Syncing.")))),
    ]);
  });

  async function update() {
    if (asking || recorder.ended) return;
    asking = true;
    await get("device").then(draw, () => {});
    asking = false;
  }

  async function bringIn() {
    const isAnnotation = (file) => /\.(textgrid|eaf)$/i.test(file.name);
    const chosen = [...files.files].sort((a, b) => isAnnotation(a) - isAnnotation(b));
    fill(results);
    for (const file of chosen) {
      try {
        results.append(h("li", (await upload("import", file)).message));
      } catch (error) {
        results.append(h("li.fault", error.message));
      }
    }
    files.value = "";
  }

  async function shutDown() {
    if (!(await confirmed("Shut down?", "A take that is under way is ended and kept.", "Shut down"))) return;
    const { powers_off } = await post("shutdown");
    recorder.ended = true;
    const advice = powers_off ? "Unplug it once its green light has stayed dark for ten seconds." : "The service has ended.";
    fill(document.body, h("main", card("Every take is saved", h("p", advice))));
  }

  const download = (text, query, classes = "") => h(`a.button.${classes}`, { href: `/api/export${query}`, download: "" }, text);
  draw(first);
  const element = h("div.cards",
    h("div.stack",
      card("Copies", copies),
      card("Sync", syncing),
      card("Download", totals,
        h("div.row", download("Everything", "", "main"), download("Without sound", "?sound=false"), download("For an archive", "?archive=true")),
        h("p.quiet", "A ZIP of WAVs, TextGrids, ELAN files and tables. An archive gets only what consent allows."))),
    h("div.stack",
      card("Bring back corrections", field("TextGrids and ELAN files, or new recordings", files), results),
      [...actions.values()].map((action) => action.element),
      card("Power", h("div.row", button("Shut down", shutDown, "danger", { id: "shut-down" })))));
  return { element, update };
}
