const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu;

/** A text's words, without case or accents. Scripts that have no spaces count each character as a word. */
export function wordsOf(text: string): string[] {
  const plain = text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").normalize("NFC").replaceAll("ς", "σ");
  return plain.replace(UNSPACED, " $& ").match(/[\p{L}\p{N}]+/gu) ?? [];
}
