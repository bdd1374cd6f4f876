import fc from "fast-check";
import { expect, test } from "vitest";
import { findPasted, strike } from "../../../shared/builder/chat/pasted.ts";

const hidden = (text) => strike(text, findPasted(text));

test.each([
  ["my API key is abc123xyz.", "my API key is <redacted:API_KEY>."],
  ["the password is hunter", "the password is <redacted:PASSWORD>"],
  ['password: "correct horse battery"', 'password: "<redacted:PASSWORD>"'],
  ["the token is swordfish, I think", "the token is <redacted:TOKEN>, I think"],
  ["Here is the key\nswordfish\nThanks", "Here is the key\n<redacted:SECRET>\nThanks"],
  ["log in as ann with swordfish", "log in as ann with <redacted:PASSWORD>"],
  ["creds: ann/swordfish", "creds: ann/<redacted:PASSWORD>"],
  ["use token 8f3k2j9s for it", "use token <redacted:TOKEN> for it"],
  [
    "curl -H 'Authorization: Bearer opaque' https://a.example",
    "curl -H 'Authorization: Bearer <redacted:TOKEN>' https://a.example",
  ],
  ["curl -H 'X-Api-Key: plainword' x", "curl -H 'X-Api-Key: <redacted:API_KEY>' x"],
  ["curl -u ann:s3cret https://a.example", "curl -u ann:<redacted:PASSWORD> https://a.example"],
  ["curl -u justthekey: https://a.example", "curl -u <redacted:API_KEY>: https://a.example"],
  ["https://ann:p%40ss@a.example/v1", "https://ann:<redacted:PASSWORD>@a.example/v1"],
  ["https://a.example/v1?api_key=abcdef&limit=5", "https://a.example/v1?api_key=<redacted:API_KEY>&limit=5"],
  ['{"clientSecret": "s-e-c-r-e-t", "id": 7}', '{"clientSecret": "<redacted:CLIENT_SECRET>", "id": 7}'],
  ["export SHOP_TOKEN=abcdefgh", "export SHOP_TOKEN=<redacted:SHOP_TOKEN>"],
  ["Cookie: a=1; session=xyz", "Cookie: <redacted:COOKIE>"],
  ["here: sk_test_abcdefghijklmnop", "here: <redacted:TOKEN>"],
  ["try a8f3k2j9s0d1x7q5 instead", "try <redacted:TOKEN> instead"],
  ["3f2b8c1e-77aa-4c1d-9e0f-5a6b7c8d9e0f", "<redacted:TOKEN>"],
  ["https://a.example/hook/Xk29fLq83nZp04RtYw71bVc5", "https://a.example/hook/<redacted:TOKEN>"],
  ["-----BEGIN PRIVATE KEY-----\nAAAA\nBBBB\n-----END PRIVATE KEY-----\nthanks", "<redacted:PRIVATE_KEY>\nthanks"],
])("%s", (text, expected) => expect(hidden(text)).toBe(expected));

test.each([
  "The token is expired, and the password is wrong.",
  "The primary key is order_id2, and the key is id.",
  "Page with next_page_token=abc123 or ?pageToken=xyz789",
  "It uses Bearer authentication, or Basic auth.",
  "See https://docs.shop.example/reference/2024-01/list-all-orders#authentication",
  "Load from 2026-01-01T00:00:00.000Z for the account act_1234567890",
  "format: Bearer {{ parameters.Token }}, token: {{secret:TOKEN}}, api_key=<redacted:API_KEY>, password: ********",
  "auth: none, token: null",
  "The token is optional. The secret is revoked.",
  "orders",
  "The author: Jane wrote it, at path: /orders",
])("nothing is taken from: %s", (text) => expect(hidden(text)).toBe(text));

test("a plain word is a credential when it answers a request for one", () => {
  const values = (text, prompt) => findPasted(text, prompt).map(({ value }) => value);
  expect(values("swordfish", "What is your API key?")).toEqual(["swordfish"]);
  expect([values("continue", "The token works. Go on?"), values("orders", "Which table?")]).toEqual([[], []]);
});

test("a labelled value is gone wherever it stands, and hiding twice changes nothing", () => {
  const value = fc.stringMatching(/^[A-Za-z0-9]{2}\d[A-Za-z0-9_-]{5,40}$/);
  const label = fc.constantFrom("token: ", "API_KEY=", "the secret is ", "Authorization: Bearer ", "password ", "?key=");
  fc.assert(
    fc.property(fc.lorem(), label, value, (words, before, secret) => {
      const once = hidden(`${words} ${before}${secret} and again (${secret})`);
      expect(once).not.toContain(secret);
      expect(hidden(once)).toBe(once);
    }),
    { seed: 1, numRuns: 300 },
  );
});
