// The records of the benchmarks. Each depends on its id and the seed alone.
export const WORDS = "amber birch cedar delta ember fjord grove heron islet jade kelp larch Zürich 東京".split(" ");
const STATUS = ["paid", "open", "refunded", "void"];
const COUNTRY = ["US", "DE", "FR", "JP", "BR", "IN", "NO"];

export function seeded(seed) {
  function mix(n, salt) {
    let h = Math.imul(n ^ Math.imul(seed + salt, 0x9e3779b1), 0x85ebca6b);
    h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
    return (h ^ (h >>> 16)) >>> 0;
  }
  const pick = (list, n, salt) => list[mix(n, salt) % list.length];
  const quantity = (id) => 1 + (mix(id, 1) % 9);

  function order(id) {
    const at = new Date(Date.UTC(2026, 0, 1) + id * 7000).toISOString();
    return {
      id,
      number: `ORD-${mix(id, 2).toString(36).toUpperCase()}`,
      status: pick(STATUS, id, 3),
      day: at.slice(0, 10),
      created_at: at,
      quantity: quantity(id),
      total: (mix(id, 4) % 100000) / 100,
      discount: id % 5 ? null : (mix(id, 5) % 2000) / 100,
      is_gift: mix(id, 6) % 10 === 0,
      note: `${pick(WORDS, id, 7)} ${pick(WORDS, id, 8)} ${pick(WORDS, id, 9)}`,
      customer: { id: mix(id, 10) % 50000, email: `user${mix(id, 10) % 50000}@example.com` },
      shipping: { country: pick(COUNTRY, id, 11), city: pick(WORDS, id, 12) },
      channel: id % 3 ? "web" : "app",
    };
  }
  const orders = (first, count) => Array.from({ length: Math.max(0, count) }, (_, i) => order(first + i));
  return { mix, pick, quantity, order, orders };
}
