// Colours Go source. It needs only to tell comments and strings from keywords.
import { element } from "./dom.js";

const goToken = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*[\s\S]*?\*\/)/,
    /(?<literal>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)/,
    /\b(?<keyword>break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)\b/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

/**
 * @param {string} text
 * @returns {(Node | string)[][]} the pieces of each line
 */
export function highlight(text) {
  /** @type {(Node | string)[][]} */
  const lines = [[]];
  /** @type {(piece: string, kind?: string) => void} */
  const add = (piece, kind) => {
    for (const [i, fragment] of piece.split("\n").entries()) {
      if (i > 0) lines.push([]);
      lines[lines.length - 1].push(kind ? element("span", { class: kind }, fragment) : fragment);
    }
  };
  let done = 0;
  for (const match of text.matchAll(goToken)) {
    add(text.slice(done, match.index));
    add(
      match[0],
      Object.keys(match.groups ?? {}).find((kind) => match.groups?.[kind]),
    );
    done = match.index + match[0].length;
  }
  add(text.slice(done).replace(/\n$/, ""));
  return lines;
}
