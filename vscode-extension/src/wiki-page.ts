/** Wiki answers as HTML and as lists. Anyone can edit the wiki, so its text stays text. */

import markdownIt from "markdown-it";

export const OPEN_COMMAND = "toolgun.openWiki";
const LUA_TOKEN =
  /(?<comment>--\[\[[^]*?(?:\]\]|$)|(?:--|\/\/).*)|(?<string>"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|(?<number>\b\d[\w.]*)|(?<keyword>\b(?:and|break|continue|do|else|elseif|end|false|for|function|if|in|local|nil|not|or|repeat|return|then|true|until|while)\b)|\w+|[^]/g;

export interface Hit {
  name: string;
  label: string;
  description: string;
  detail: string;
}

export function hits(answer: string): Hit[] {
  const results = answer.split("\n\n")[0] ?? "";
  if (!answer.includes("\n\n")) return [];
  return [...results.matchAll(/^(\S.*?)(?: {2}\[(.*)\])?$(?:\n {4}(.*))?/gm)].map(
    ([, label = "", description = "", detail = ""]) => ({
      name: label.replace(/^[a-z]+ (?=\w)/, "").replace(/(\(|: | =).*/, ""),
      label,
      description,
      detail,
    }),
  );
}

function openLink(name: string): string {
  return `command:${OPEN_COMMAND}?${encodeURIComponent(JSON.stringify([name]))}`;
}

export function pageHtml(markdown: string, stylesheet: string, styleSource: string): string {
  const renderer = markdownIt({ html: false, highlight });
  const { escapeHtml } = renderer.utils;
  const own = /^\[Wiki page\]\((https?:\/\/[^/]+\/[^/]+\/)[^\n]*/m.exec(markdown);

  function highlight(code: string, language: string): string {
    if (language !== "lua") return "";
    const tokens = [...code.matchAll(LUA_TOKEN)].map(({ 0: text, groups = {} }) => {
      const kind = Object.keys(groups).find((name) => groups[name]);
      return kind ? `<span class="${kind}">${escapeHtml(text)}</span>` : escapeHtml(text);
    });
    return tokens.join("");
  }

  renderer.disable("image");
  renderer.validateLink = (url) => /^https?:\/\//.test(url);
  renderer.renderer.rules.link_open = (tokens, index) => {
    const url = String(tokens[index]?.attrGet("href"));
    const staysInPanel =
      own?.[1] && url.startsWith(own[1]) && tokens[index + 1]?.content !== "Wiki page";
    return `<a href="${escapeHtml(staysInPanel ? openLink(url) : url)}">`;
  };
  const title = /^# ([\w.]+)$/m.exec(markdown)?.[1] ?? "";
  const body = renderer
    .render(markdown)
    .replace(/(?<=<h2>Members<\/h2>\n).*/, (members) =>
      members.replace(
        /<code>(\w+)<\/code>/g,
        (code, name: string) => `<a href="${openLink(`${title}.${name}`)}">${code}</a>`,
      ),
    );
  return `<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${escapeHtml(styleSource)}">
<link rel="stylesheet" href="${escapeHtml(stylesheet)}">
</head><body>${body}</body></html>`;
}
