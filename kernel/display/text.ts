export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

export const withUnits = ({ name, units }: { name: string; units?: string }): string =>
  units ? `${name} (${units})` : name;

/** `$` too, which would start mathematics in a notebook. */
export const escapeHtml = (text: string): string =>
  text.replace(/[&<>"'$]/g, (character) => `&#${character.charCodeAt(0)};`);

export function htmlTable(head: string[] | undefined, rows: string[][]): string {
  const row = (cells: string[], tag: string) =>
    `<tr>${cells.map((cell) => `<${tag} style="text-align: left">${escapeHtml(cell)}</${tag}>`).join('')}</tr>`;
  const body = rows.map((cells) => row(cells, 'td')).join('');
  return `<table class="tex2jax_ignore" style="margin: 4px 0">${head ? `<thead>${row(head, 'th')}</thead>` : ''}<tbody>${body}</tbody></table>`;
}

export function textTable(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
