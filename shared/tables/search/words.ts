const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;
/** Letters that Unicode does not take apart into a plain one and its accent, or whose capital is another's. */
const PLAIN: Readonly<Record<string, string>> = { ς: "σ", ß: "ss", ı: "i", ø: "o", ł: "l", đ: "d", ħ: "h" };
const UNPLAIN = new RegExp(`\\p{M}|[${Object.keys(PLAIN).join("")}]`, "gu");

/** A text's words, without case or accents. Scripts that have no spaces count each character as a word. */
export function wordsOf(text: string): string[] {
  const plain = text
    .toLowerCase()
    .normalize("NFD")
    .replace(UNPLAIN, (letter) => PLAIN[letter] ?? "")
    .normalize("NFC");
  return plain.replace(UNSPACED, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
}
