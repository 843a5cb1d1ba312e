// Two replays on one page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { printed, scratch, show, tautline, view } from "../browser.js";
import { SWING, boxOf, colors, page, press, value } from "./tab.js";

const push = '\n[[command]]\ntick = 70\ndo = "force"\nbody = "load"\nforce = [0, 0, 900_000]\n';
tautline("run", scratch("pushed.toml", SWING + push), "--ticks", "240", "--record", scratch("pushed.replay"));
const both = [scratch("swing.replay"), scratch("pushed.replay")];
const overlay = view("overlay", ...both);

test("two replays open where they first differ", async () => {
    assert.equal(await show(page, overlay, "select=load"), 71);
    assert.match(String(await page.textContent("details")), /tick 71.*"load"/);
    assert.notEqual(await page.textContent("#hash"), await page.textContent("#other-hash"));
    assert.match((await value("velocity"))[1], /, 1\.5 m\/s$/);
    await press("ArrowLeft");
    assert.equal(await page.textContent("#hash"), await page.textContent("#other-hash"));
    assert.equal(await press("]"), 71);

    // The second is drawn only where it is not the first.
    for (const tick of [70, 110]) {
        await show(page, overlay, `tick=${tick}&camera=60,10,30,0,-6,0&panels=0`);
        const magenta = (await colors()).filter(([red, green, blue]) => Math.min(red, blue) > green + 40);
        assert.equal(magenta.length > 50, tick === 110, `${magenta.length} at tick ${tick}`);
    }
});

/** The card's text, laid out as the command prints it. */
const cardLines = () =>
    page.locator("details :is(h3, h4, .field, section > .dim)").evaluateAll((rows) => {
        let object = "";
        return rows.flatMap((row) => {
            const text = row.textContent ?? "";
            if (row.matches("h3, h4")) object = row.matches("h4") ? text : "";
            if (row.matches("h3, h4")) return object ? [] : [text];
            if (row.matches(".dim")) return [`  ${text.replace("tautline diff ", "")}`];
            const [path, ours, theirs] = [...row.children].map((child) => child.textContent);
            return [`  ${[object, path, `${ours} != ${theirs}`].filter(Boolean).join(": ")}`];
        });
    });

test("the card says what the command says, the cause first", async () => {
    await show(page, overlay, "select=line");
    const lines = await cardLines();
    assert.deepEqual(
        lines,
        printed("diff", ...both)
            .trimEnd()
            .split("\n"),
    );
    assert.match(lines.join("\n"), /^the commands first differ.*\n.*Force[^]*"load"[^]*"line"[^]*"top"[^]*"bottom"/);
    const [cause, room] = [await boxOf(".field >> nth=0"), await boxOf("#notices")];
    assert.ok(cause.y + cause.height <= room.y + room.height, "the cause is seen without scrolling");
});

test("a page that starts later has the same card, clock and forces", async () => {
    const seen = async () => ({
        card: await cardLines(),
        clock: await page.textContent("#seconds"),
        force: await value("force"),
    });
    await show(page, overlay, "tick=200&select=load");
    const whole = await seen();
    assert.equal(whole.clock, "3.33 s");
    assert.match(whole.force[0], /^[\d.]+ kN$/);
    await show(page, view("later", ...both, "--from", "200"), "tick=200&select=load");
    assert.deepEqual(await seen(), whole);
    assert.equal(await page.textContent("summary"), "they first differ at tick 71, before the page starts");
    assert.doesNotMatch(String(await page.textContent("#news")), /differ/);
});
