import { generateKeyPairSync } from "node:crypto";
import { jwtVerify } from "jose";
import { reply } from "../sandbox.ts";
import { by, many, remove, unknownKey } from "./kit.ts";
import { dayAgo, daysIn, measured, totals } from "./reports.ts";

const EMAIL = "reader@acme.iam.gserviceaccount.com";
const DIMENSIONS = [
  ...["sessionSource", "sessionMedium", "sessionCampaignName", "sessionDefaultChannelGroup", "landingPage", "country"],
  ...["deviceCategory", "operatingSystem", "browser", "hostName", "pagePath", "eventName", "itemId", "itemName"],
];
const METRICS = [
  ...["activeUsers", "totalUsers", "newUsers", "sessions", "engagedSessions", "screenPageViews", "userEngagementDuration"],
  ...[
    "keyEvents",
    "totalRevenue",
    "eventCount",
    "eventValue",
    "itemsViewed",
    "itemsAddedToCart",
    "itemsPurchased",
    "itemRevenue",
  ],
];
const SESSIONS = ["sessions", "engagedSessions", "totalUsers", "keyEvents", "totalRevenue"];
/** The API may give fewer rows than `limit`. */
const MOST_ROWS = 40;

const failure = (code, status, message) => reply(code, { error: { code, message, status } });
const snake = (name) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const fact = (n, days) => ({
  date: dayAgo(days),
  ...Object.fromEntries(DIMENSIONS.map((name) => [name, `${name} ${n % 2}`])),
  ...{ ...measured(METRICS, n), keyEvents: n + 0.25, totalRevenue: n + 0.5 },
});

export function googleAnalytics4() {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const keyFile = { client_email: EMAIL, private_key_id: "k1", private_key: privateKey.export({ type: "pkcs8", format: "pem" }) };
  const facts = many(100, (n) => fact(n, 1 + Math.ceil(n / 2)));
  const limits = { unsampledDays: Infinity, notices: {} };

  async function token({ text, originOf }) {
    const { grant_type, assertion } = Object.fromEntries(new URLSearchParams(text));
    const claims = { issuer: EMAIL, audience: `${originOf()}/token`, algorithms: ["RS256"], maxTokenAge: "1h" };
    const { payload } = await jwtVerify(assertion, publicKey, claims);
    return grant_type === "urn:ietf:params:oauth:grant-type:jwt-bearer" && String(payload.scope).endsWith("/analytics.readonly")
      ? { access_token: "ya29.access", expires_in: 3599, token_type: "Bearer" }
      : reply(400, { error: "invalid_grant" });
  }

  function report(ofProperty, body) {
    const { dateRanges, offset = 0, limit = 10_000, orderBys = [] } = body;
    const [dimensions, metrics] = [body.dimensions, body.metrics].map((list) => list.map(({ name }) => name));
    const sortedBy = orderBys.map(({ dimension }) => dimension.dimensionName);
    const unknown =
      unknownKey(body, ["dateRanges", "dimensions", "metrics", "offset", "limit", "orderBys"]) ??
      dimensions.find((name) => !["date", ...DIMENSIONS].includes(name)) ??
      metrics.find((name) => !METRICS.includes(name)) ??
      sortedBy.find((name) => !dimensions.includes(name));
    if (unknown || metrics.length > 10) return failure(400, "INVALID_ARGUMENT", `Field ${unknown} is not valid.`);
    const [{ startDate, endDate }] = dateRanges;
    if (endDate > dayAgo(8 / 24)) return failure(400, "INVALID_ARGUMENT", "Future currency exchange rate not exist.");
    const inRange = ofProperty.filter(({ date }) => date >= startDate && date <= endDate);
    // Rows that the order leaves equal come in another order on each page.
    const all = totals(Number(offset) > 0 ? inRange.reverse() : inRange, dimensions, metrics);
    all.sort(by((row) => String(sortedBy.map((name) => row[name]))));
    const isSampled = daysIn(startDate, endDate) > limits.unsampledDays;
    const rows = all.slice(Number(offset), Number(offset) + Math.min(limit, MOST_ROWS)).map((row) => ({
      dimensionValues: dimensions.map((name) => ({ value: name === "date" ? row.date.replaceAll("-", "") : row[name] })),
      metricValues: metrics.map((name) => ({ value: String(isSampled ? 1000 : row[name]) })),
    }));
    const samplingMetadatas = isSampled ? [{ samplesReadCount: "10000000", samplingSpaceSize: "30000000" }] : undefined;
    return {
      dimensionHeaders: dimensions.map((name) => ({ name })),
      ...(rows.length > 0 && { rows, rowCount: all.length }),
      metadata: { currencyCode: "USD", timeZone: "America/Los_Angeles", samplingMetadatas, ...limits.notices },
      kind: "analyticsData#runReport",
    };
  }

  const table = (dimensions, metrics) =>
    totals(facts, ["date", ...dimensions], metrics).map((row) => ({
      _account: "properties/101",
      ...Object.fromEntries(Object.entries(row).map(([name, value]) => [snake(name), value])),
    }));
  return {
    name: "googleanalytics4",
    hosts: ["analyticsdata.googleapis.com", "oauth2.googleapis.com"],
    parameters: { ServiceAccountKey: JSON.stringify(keyFile), PropertyIds: "101, properties/102", StartDate: dayAgo(55) },
    answer(request) {
      const { host, headers, method, path, json } = request;
      if (host === "oauth2.googleapis.com" && path === "/token") return token(request);
      if (headers.authorization !== "Bearer ya29.access") return failure(401, "UNAUTHENTICATED", "Invalid credentials.");
      const property = method === "POST" && path.match(/^\/v1beta\/properties\/(10[12]):runReport$/)?.[1];
      if (!property) return failure(403, "PERMISSION_DENIED", "User does not have sufficient permissions for this property.");
      return report(property === "101" ? facts : [], json);
    },
    limits,
    change() {
      // Eleven days on, a session is credited to another source, and a day of spam is taken out.
      Object.assign(facts[19], { sessionSource: "newsletter", keyEvents: 0.75 });
      remove(facts, ({ date }) => date === dayAgo(4));
      facts.push(fact(101, 1));
    },
    tables: () => ({
      daily_totals: table([], METRICS.slice(0, 9)),
      traffic_sources: table(["sessionSource", "sessionMedium", "sessionCampaignName"], SESSIONS),
      channels: table(["sessionDefaultChannelGroup"], SESSIONS),
      landing_pages: table(["landingPage"], SESSIONS),
      countries: table(["country"], SESSIONS),
      devices: table(["deviceCategory", "operatingSystem", "browser"], SESSIONS),
      pages: table(["hostName", "pagePath"], ["screenPageViews", "totalUsers", "userEngagementDuration"]),
      events: table(["eventName"], ["eventCount", "totalUsers", "eventValue"]),
      items: table(["itemId", "itemName"], METRICS.slice(-4)),
    }),
  };
}
