// Changes below the grammar: what lies between tokens, and damage to the tokens themselves.

import { Lexer, Source, TokenKind } from "graphql";

const GAPS = [" ", " ", "", "", ",", "\t", "\n", "\r", "\r\n", "\ufeff", " ,, ", ' # é 😀 " {\n', "#\r"];

const STRAYS = [
  ..."{}()[]:!$@=|&?;*'\"\\.-", "..", "...", "on", "query", "fragment", "null", "é", "\u00a0",
  "\u2028", "\0", "\v", "\f", "()", '"""',
];
const NUMBERS = [
  "01", "-01", "1.", ".5", "1e", "1x", "0x1", "+1", "- 1", "1_0", "1.2.3", "1e1.0", "-0",
];
const STRINGS = [
  '"\\x"', '"\\u12"', '"\\u12G4"', '"\\uD83D"', '"\\uDE00"', '"\\uDE00\\uD83D"', '"\\uD83Dx"',
  '"\\u{}"', '"\\u{110000}"', '"\\u{D83D}"', '"\\u{D83D}\\u{DE00}"', '"\\u{41"', '"\\u{00000041}"',
  '"\\u{10FFFF}"', '"a\nb"', '"a\rb"', '"a\tb"', '"open', '"""open', '"""a\\"""', '"""\\x"""',
  '""""""', "'a'", '"\\u0000"',
];

function tokensOf(query) {
  const lexer = new Lexer(new Source(query));
  const tokens = [];
  while (lexer.advance().kind !== TokenKind.EOF) {
    tokens.push(query.slice(lexer.token.start, lexer.token.end));
  }
  return tokens;
}

/** The same tokens, with anything that is ignored between them. */
export function respace(random, query) {
  const gaps = random.some(1, 4, () => random.pick(GAPS));
  const join = (text, token) => {
    const wouldFuse = /[\w"]$/.test(text) && /^[\w".-]/.test(token);
    return text + (random.pick(gaps) || (wouldFuse ? " " : "")) + token;
  };
  return tokensOf(query).reduce(join, "") + random.pick(["", "\n", ",", "# end"]);
}

export function damage(random, query) {
  const tokens = tokensOf(query);
  const at = random.between(0, tokens.length - 1);
  const replace = (pattern, texts) => {
    const places = [...tokens.keys()].filter((index) => pattern.test(tokens[index]));
    tokens[random.pick(places) ?? at] = random.pick(texts);
  };
  random.pick([
    () => tokens.splice(at, 1),
    () => tokens.splice(at, 0, tokens[at]),
    () => tokens.splice(at, 0, ...tokens.splice(at + 1, 1)),
    () => tokens.splice(at, 0, random.pick(STRAYS)),
    () => tokens.splice(at),
    () => replace(/^-?\d/, NUMBERS),
    () => replace(/^"/, STRINGS),
    () => replace(/^"/, STRINGS),
  ])();
  return tokens.join(" ");
}
