// Keeping the work safe: sync, downloads, files coming back, and shutting down.

import { button, card, confirmed, count, date, field, fill, form, h, length, onChange, say, select, submit } from "./elements.js";
import { get, loadSetup, post, recorder, upload } from "./server.js";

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
  const [first, { speakers }] = await Promise.all([get("device"), loadSetup()]);
  const speaker = select([["", "Name them later"], ...speakers.map(({ name }) => [name, name])], { id: "import-speaker" });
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
    const isText = (file) => /\.(textgrid|eaf|[ct]sv|txt|xls.?|ods)$/i.test(file.name);
    // macOS leaves a “._” file beside each real one.
    const chosen = [...files.files].filter((file) => !file.name.startsWith("._")).sort((a, b) => isText(a) - isText(b));
    fill(results);
    for (const file of chosen) {
      const line = results.appendChild(h("li", `Sending ${file.name} (${size(file.size)})…`));
      try {
        line.textContent = (await upload("import", file, { speaker: speaker.value })).message;
      } catch (error) {
        line.replaceWith(h("li.fault", error.message.includes(file.name) ? error.message : `${file.name}: ${error.message}`));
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
      card("Bring in files",
        speakers.length > 0 && field("Who is heard, if they are new recordings", speaker),
        field("Corrected TextGrids, ELAN files and takes.tsv, or recordings", files), results),
      [...actions.values()].map((action) => action.element),
      card("Finish", h("div.row",
        button("Shut down", shutDown, "danger", { id: "shut-down" }),
        first.has_password && h("form", { method: "post", action: "/sign-out" }, submit("Sign out this phone", ""))))));
  return { element, update };
}
