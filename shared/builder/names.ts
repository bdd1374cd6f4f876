const LONGEST = 80;

/** `nextPageURL` and `next-page-url` are both `next`, `page`, `url`. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z]{2})/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

function startingWithLetter(name: string, fallback: string): string {
  return (/^[a-z]/i.test(name) ? name : fallback + name).slice(0, LONGEST);
}

/** For connectors and parameters. */
export function pascalName(text: string, fallback: string): string {
  const words = wordsOf(text).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
  return startingWithLetter(words.join(""), fallback);
}

/** For nodes and columns. */
export function snakeName(text: string, fallback: string): string {
  return startingWithLetter(wordsOf(text).join("_"), fallback);
}

/** The first of the wishes that is free, whatever its case, or else the last with a number. It is then taken. */
export function takeName(taken: Set<string>, ...wishes: [string, ...string[]]): string {
  let name = wishes.find((wish) => !taken.has(wish.toLowerCase()));
  for (let number = 2; name === undefined; number++) {
    const numbered = `${wishes.at(-1)}_${number}`;
    if (!taken.has(numbered.toLowerCase())) name = numbered;
  }
  taken.add(name.toLowerCase());
  return name;
}
