// Measures and sets the blocks that collage/text/setting.py describes. Users' words arrive as strings, never as markup.
#let job = json(bytes(sys.inputs.job))
#let sides = (start: start, left: left, centre: center, right: right)
#let solid-heart = (name: "DejaVu Sans Mono", covers: regex("\u{2764}")) // the emoji font's is hatched

// Lets a word that is wider than its line break anywhere.
#let breakable(words, width) = context {
  let pieces = words.split(" ").map(word => {
    if measure(word).width > width { word.clusters().join("\u{200b}") } else { word }
  })
  pieces.join(" ")
}

#let lines(spec, size, width) = {
  set text(font: (spec.families.first(), solid-heart, ..spec.families), size: size, lang: spec.language, hyphenate: false, overhang: false)
  set text(top-edge: 0.95em, bottom-edge: -0.27em) // the same in every font, so that scripts share their lines
  set par(leading: 0em, spacing: 0em, linebreaks: "simple")
  set align(sides.at(spec.align))
  for line in spec.lines {
    set text(size: line.scale * size, weight: line.weight, dir: if line.rtl { rtl } else { ltr })
    set text(tracking: line.tracking * size)
    v(line.above * size)
    par(if spec.breaks_words { breakable(line.text, width) } else { line.text })
  }
}

// The narrowest width at which a block has no more lines gives it lines of even length.
#let extent(spec) = {
  let unit = 100pt
  let at(width) = measure(lines(spec, unit, spec.width * unit), width: width)
  let found = at(spec.width * unit)
  let overflows = found.width >= spec.width * unit
  if spec.balanced and not overflows and found.height > at(1e6pt).height {
    for step in range(12) {
      let tried = found.width - 0.3 * unit
      let narrower = at(tried)
      if narrower.height > found.height or narrower.width >= tried { break }
      found = narrower
    }
  }
  (found.width / unit, found.height / unit, overflows)
}

#let ink(values) = {
  let shares = values.channels.map(value => value / 255 * 100%)
  if values.space == "CMYK" { cmyk(..shares) } else if values.space == "L" { luma(..shares) } else { rgb(..shares) }
}

#let placed(item) = {
  let size = item.size * 1pt
  let (width, height) = ((item.block.extent.at(0) + 0.002) * size, item.block.extent.at(1) * size)
  set text(fill: ink(item.ink))
  let body = block(width: width, height: height, lines(item.block, size, item.block.width * size))
  place(dx: item.x * 1pt - width / 2, dy: item.y * 1pt - height / 2, rotate(item.angle * 1deg, body))
}

#set page(margin: 0pt, fill: none)
#if "measure" in job {
  context [#metadata(extent(job.measure)) <extent>]
} else {
  for sheet in job.sheets {
    page(width: sheet.width * 1pt, height: sheet.height * 1pt, for item in sheet.items { placed(item) })
  }
}
