// Draws one folder's subfolders as tiles. Names go into the page only as text.
(() => {
  const WIDTH = 2;
  const all = { name: "All", bytes: 0, copied: 0, inner: [] };
  const folders = [];
  for (const item of document.querySelectorAll("#folders li")) {
    const parent = folders[item.dataset.parent] ?? all;
    const folder = { name: item.textContent, bytes: +item.dataset.bytes, copied: +item.dataset.copied, inner: [], parent };
    parent.inner.push(folder);
    folders.push(folder);
  }
  const sum = (list, key) => list.reduce((total, each) => total + each[key], 0);
  all.bytes = sum(all.inner, "bytes");
  all.copied = sum(all.inner, "copied");

  function size(bytes) {
    const unit = Math.min(6, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
    return `${Number((bytes / 1024 ** unit).toPrecision(4))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
  }

  function button(text, folder) {
    const element = document.createElement("button");
    element.textContent = text;
    element.disabled = !folder;
    element.addEventListener("click", () => show(folder));
    return element;
  }

  function addTile(folder, x, y, width, height) {
    const share = folder.copied / folder.bytes;
    const tile = button(folder.name, folder.inner && folder);
    const figures = tile.appendChild(document.createElement("small"));
    figures.textContent = `${size(folder.bytes)}, ${Math.round(100 * share)}% duplicate`;
    tile.title = `${folder.name}: ${figures.textContent}`;
    Object.assign(tile.style, {
      left: `${(100 * x) / WIDTH}%`,
      top: `${100 * y}%`,
      width: `${(100 * width) / WIDTH}%`,
      height: `${100 * height}%`,
      background: `hsl(172, 60%, ${90 - 64 * share}%)`,
      color: share > 0.8 ? "#fff" : "var(--ink)",
    });
    document.getElementById("treemap").append(tile);
  }

  // Halves the tiles by size and the area along its longer side, which keeps them close to square.
  function layOut(tiles, x, y, width, height) {
    if (tiles.length === 1) {
      addTile(tiles[0], x, y, width, height);
      return;
    }
    const total = sum(tiles, "bytes");
    let count = 1;
    let first = tiles[0].bytes;
    while (count < tiles.length - 1 && first + tiles[count].bytes / 2 < total / 2) {
      first += tiles[count++].bytes;
    }
    const part = first / total;
    const [left, top] = width >= height ? [width * part, 0] : [0, height * part];
    layOut(tiles.slice(0, count), x, y, left || width, top || height);
    layOut(tiles.slice(count), x + left, y + top, width - left, height - top);
  }

  function show(folder) {
    const trail = [];
    for (let above = folder; above; above = above.parent) {
      trail.unshift(button(above.name, above));
    }
    document.getElementById("trail").replaceChildren(...trail.slice(all.inner.length === 1 ? 1 : 0));
    const rest = {
      name: folder.inner.length ? "Files and smaller folders" : "Its files",
      bytes: folder.bytes - sum(folder.inner, "bytes"),
      copied: folder.copied - sum(folder.inner, "copied"),
    };
    document.getElementById("treemap").replaceChildren();
    layOut([...folder.inner, rest].filter((tile) => tile.bytes > 0).sort((a, b) => b.bytes - a.bytes), 0, 0, WIDTH, 1);
  }

  show(all.inner.length === 1 ? all.inner[0] : all);
})();
