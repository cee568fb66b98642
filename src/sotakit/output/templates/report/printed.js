// The table as a PDF prints it, with the chosen numbers marked.
const PIXELS_A_POINT = [1.15, 1.75]; // from still legible to the picture's own resolution
const SPOT_MARGIN = 1.5; // points

const printed = {
  table: null,

  show(view) {
    const crops = view?.table.printed ?? [];
    $("printed").hidden = !crops.length;
    if (this.table === view?.table) return;
    this.table = view?.table;
    this.sheets = crops.map((crop) => {
      const [x0, top, x1, bottom] = crop.box;
      const sheet = make("div", { className: "sheet", crop }, make("img", { src: `data:image/png;base64,${crop.png}`, alt: `${view.table.name} as it is printed` }));
      const [least, most] = PIXELS_A_POINT.map((pixels) => pixels * (x1 - x0));
      Object.assign(sheet.style, { width: `clamp(${least}px, 100% - 2px, ${most}px)`, aspectRatio: `${x1 - x0} / ${bottom - top}` });
      return sheet;
    });
    fill($("printed"), this.sheets.map((sheet) => make("figure", {}, make("figcaption", "faint", `As printed on page ${sheet.crop.page}`), make("div", "wide", sheet))));
  },

  mark(numbers) {
    for (const sheet of this.sheets ?? []) {
      const boxes = numbers.map((number) => number.box).filter((box) => box?.[0] === sheet.crop.page);
      sheet.querySelector(".spot")?.remove();
      if (!boxes.length) continue;
      const [x0, top, x1, bottom] = sheet.crop.box;
      const edge = (side, choose) => boxes.reduce((found, box) => choose(found, box[side]), boxes[0][side]);
      const share = (points, whole) => `${(100 * (points - SPOT_MARGIN)) / whole}%`;
      const spot = sheet.appendChild(make("div", "spot"));
      spot.style.inset = [
        share(edge(2, Math.min) - top, bottom - top), share(x1 - edge(3, Math.max), x1 - x0),
        share(bottom - edge(4, Math.max), bottom - top), share(edge(1, Math.min) - x0, x1 - x0),
      ].join(" ");
      for (const scroller of [sheet.parentElement, $("printed")]) reveal(spot, scroller);
    }
  },
};
