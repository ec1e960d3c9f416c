import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { sendAll } from "../../dashboard/static/scout/sending.js";
import { empty, forgetAll, photosOf, save } from "../../dashboard/static/scout/store.js";
import { photo } from "./support/field.js";

const addPhoto = (one) => save("photos", [one]);
const account = { id: 1, token: "token", clockError: 0 };
const states = async (user = 1) => (await photosOf(user)).map(({ uuid, state }) => `${uuid} ${state}`);

/** The server answers each photo with the status given for it, and otherwise stores it. */
function serve(context, statuses = {}) {
  return context.mock.method(globalThis, "fetch", async (url, { body }) =>
    Response.json({ plot_id: Number(body.get("plot")) }, { status: statuses[url.split("/").at(-1)] ?? 201 }),
  ).mock;
}

beforeEach(() => empty("photos"));

test("a refused photo is kept, and holds up no other", async (context) => {
  serve(context, { a: 415, b: 500 });
  for (const uuid of "abc") await addPhoto(photo(uuid));
  await sendAll(account);
  assert.deepEqual(await states(), ["a refused", "b waiting", "c sent"]);
});

test("an expired login stops the queue, and loses nothing", async (context) => {
  const server = serve(context, { a: 401 });
  for (const uuid of "ab") await addPhoto(photo(uuid));
  await assert.rejects(sendAll(account), { status: 401 });
  assert.deepEqual([await states(), server.callCount()], [["a waiting", "b waiting"], 1]);
});

test("a photo without a plot, or of another user, stays", async (context) => {
  const server = serve(context);
  await addPhoto(photo("a", { plot: null }));
  await addPhoto(photo("b", { user: 2 }));
  await sendAll(account);
  assert.equal(server.callCount(), 0);
});

test("a wrong clock is corrected on the way", async (context) => {
  const server = serve(context);
  await addPhoto(photo("a"));
  await sendAll({ ...account, clockError: 86_400_000 });
  assert.equal(server.calls[0].arguments[1].body.get("taken_at"), "1970-01-02T00:00:00.000Z");
});

test("logging out keeps only other users' unsent photos", async () => {
  for (const one of [photo("a"), photo("b", { user: 2 }), photo("c", { user: 2, state: "sent" })]) await addPhoto(one);
  await forgetAll({ withUnsentOf: 1 });
  assert.deepEqual([await states(1), await states(2)], [[], ["b waiting"]]);
});
