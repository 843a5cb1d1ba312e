const assert = require("node:assert/strict");
const test = require("node:test");

/** A peer in a new instance of the module, as a reloaded page has. */
function load(seat, secret) {
  const glue = require.resolve("./target/glue/tautline_wasm_test.js");
  delete require.cache[glue];
  return new (require(glue).Peer)(seat, secret);
}

for (const secret of [undefined, "seven ropes hold one load"]) {
  test(`a reloaded peer takes its seat again, ${secret ? "with" : "without"} a key`, () => {
    const peers = [load(0, secret), load(1, secret)];
    const playTo = (tick) => {
      // Far fewer frames than the timeout has, so only knowing the new life from the old can help.
      for (let frame = 0; peers.some((peer) => peer.tick() < tick); frame++) {
        assert.ok(frame < 400, `the match stands at ticks ${peers.map((peer) => peer.tick())}`);
        peers.forEach((peer, seat) => peers[1 - seat].receive(seat, peer.advance((frame % 7) - 3 * seat)));
      }
    };
    playTo(50);
    peers[1] = load(1, secret);
    playTo(150);
    assert.deepEqual(peers.map((peer) => peer.players()), [2, 2]);
    assert.equal(peers[0].verify(), peers[1].verify());
  });
}
