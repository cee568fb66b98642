"""What the reader knows about LaTeX's commands and environments. Signatures are those of `Stream.arguments`."""

import unicodedata


def _each(names: str, value: str) -> dict[str, str]:
    return {"\\" + name: value for name in names.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def _pairs(text: str) -> dict[str, str]:
    return {"\\" + name: value for name, value in (pair.split("=", 1) for pair in text.split())}


def _greek() -> dict[str, str]:
    names = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi
    chi psi omega"""
    letters: dict[str, str] = {}
    for name in names.split():
        small = unicodedata.lookup(f"GREEK SMALL LETTER {name.replace('lambda', 'lamda')}")
        letters |= _each(f"{name} var{name} text{name} up{name}", small) | _each(name.title(), small.upper())
    return letters


SYMBOLS = (
    _greek()
    | _pairs(r"""%=% &=& _=_ #=# $=$ {={ }=} |=‖ pm=± textpm=± mp=∓ times=× texttimes=× cdot=· div=÷ ast=* star=⋆
    dag=† dagger=† textdagger=† ddag=‡ ddagger=‡ textdaggerdbl=‡ S=§ P=¶ circ=° degree=° textdegree=° bullet=•
    textbullet=• diamond=◇ sim=∼ textasciitilde=∼ approx=≈ simeq=≃ le=≤ leq=≤ ge=≥ geq=≥ ne=≠ neq=≠ ll=≪ gg=≫ equiv=≡
    textless=< textgreater=> lt=< gt=> in=∈ notin=∉ subset=⊂ subseteq=⊆ cup=∪ cap=∩ infty=∞ sum=∑ prod=∏ int=∫ sqrt=√
    partial=∂ nabla=∇ forall=∀ exists=∃ land=∧ wedge=∧ lor=∨ vee=∨ neg=¬ oplus=⊕ otimes=⊗ odot=⊙ top=⊤ ell=ℓ prime=′
    uparrow=↑ textuparrow=↑ Uparrow=↑ downarrow=↓ textdownarrow=↓ Downarrow=↓ to=→ rightarrow=→ textrightarrow=→
    longrightarrow=→ shortrightarrow=→ Rightarrow=⇒ mapsto=→ leftarrow=← gets=← leftrightarrow=↔ triangle=△
    blacktriangle=▲ blacktriangledown=▼ ldots=… dots=… cdots=… textellipsis=… mid=| vert=| textbar=| langle=⟨ rangle=⟩
    lbrace={ rbrace=} lbrack=[ rbrack=] textbackslash=\ backslash=\ slash=/ textendash=– textemdash=— textminus=−
    textunderscore=_ textasteriskcentered=* textquotesingle=' textquotedblleft=“ textquotedblright=” percent=%
    checkmark=✓ Checkmark=✓ CheckmarkBold=✓ cmark=✓ surd=✓ xmark=✗ XSolidBrush=✗ XSolid=✗ copyright=© textregistered=®
    texttrademark=™ ss=ß o=ø O=Ø l=ł L=Ł ae=æ AE=Æ oe=œ aa=å AA=Å i=i j=j LaTeX=LaTeX TeX=TeX eg=e.g. ie=i.e. etc=etc.
    vs=vs. wrt=w.r.t. onedot=. log=log exp=exp min=min max=max sin=sin cos=cos tanh=tanh arg=arg""")
    | _each("quad qquad space enspace hfill hfil newline linebreak and And AND tabularnewline", " ")
    | _each(", ; : > thinspace nobreakspace", " ")
    | _each("! / - @ relax xspace", "")
    | _each("cdotp centerdot textperiodcentered", "·")
    | {"\\ ": " ", "\\\n": " ", "\\\t": " ", "\\etal": "et al.", "~": " ", "$": "", "&": " "}
)

ACCENTS = _pairs(
    "'=\u0301 `=\u0300 ^=\u0302 \"=\u0308 ~=\u0303 .=\u0307 c=\u0327 v=\u030c u=\u0306 H=\u030b r=\u030a"
) | {"\\=": "\u0304"}

SIGNATURES = (
    _each(
        """documentclass documentstyle usepackage RequirePackage includegraphics includepdf includesvg epsfig
        author address affiliation affil institute institution email ead thanks date orcid orcidID orcidlink
        authornote tnote ccsdesc addbibresource captionsetup hypersetup graphicspath nocite vspace
        pagestyle thispagestyle bibliographystyle bibliography titlerunning authorrunning icmltitlerunning shorttitle
        phantom hphantom vphantom index pagenumbering urlstyle usetikzlibrary tikzset pgfplotsset lstset sisetup
        arrayrulecolor columncolor linespread setstretch stepcounter refstepcounter newcounter newlength newsavebox
        theoremstyle pdfinfo typeout setcitestyle IEEEauthorblockA IEEEauthorblockN IEEEmembership inst cortext
        icmlkeywords printAffiliationsAndNotice icmlcorrespondingauthor fancyhead fancyfoot markright todo setlist
        hyphenation enlargethispage fontfamily fontshape setminted tcbset newgeometry geometry lstinputlisting
        tikz cline cdashline hhline Xhline hlineB noalign SetTblrInner pagerange TblrNote tabularnote
        tablenotemark sethlcolor
        setulcolor pagecolor doublerulesepcolor pgfkeys pgfqkeys pgfset rowfont SetColumn SetHline SetVline tikzmark
        SetTblrOuter NiceMatrixOptions tabletail tablelasttail tablelasthead tablewidth tabletypesize tablecolumns
        transparent deleted DIFdel DIFdelFL""",
        "som",
    )
    | _each(
        """setlength addtolength setcounter addtocounter settowidth fontsize markboth icmlauthor icmlaffiliation
        icmlsetsymbol rule colorlet numberwithin SetKwInOut lstdefinestyle DeclareCaptionStyle floatname tablestyle
        Xcline clineB DeclareUnicodeCharacter newunicodechar pgfmathsetlength
        extractcolorspec csvstyle""",
        "somm",
    )
    | _each("definecolor addcontentsline crefname Crefname specialrule rowcolors DeclarePairedDelimiter", "sommm")
    | _each(
        "footnotemark addlinespace toprule midrule bottomrule hdashline pagebreak nolinebreak printbibliography",
        "o",
    )
    | _each(
        """vskip kern mkern tabcolsep looseness itemsep parskip parindent baselineskip hrule vrule penalty
        arrayrulewidth abovedisplayskip belowdisplayskip fboxsep raise lower extrarowheight""",
        "d",
    )
    | _each("sout st xout textst cancel bcancel xcancel", "g")  # struck out
    | _each("tmark tcbox added Hline", "o")
    | _each("replaced cancelto", "otm")
    | _each(
        "textcolor colorbox href rotatebox foreignlanguage hyperlink hypertarget adjustbox textattachfile",
        "omt",
    )
    | _each("makebox framebox hyperref makecell thead shortstack rothead stackanchor mbox smash acl", "soot")
    | _each("resizebox fcolorbox", "somomt")
    | _each("scalebox raisebox", "moot")
    | _each("diagbox backslashbox slashbox", "ott")
    | {
        "\\parbox": "ooomt",
        "\\multicolumn": "mmt",
        "\\multirow": "somomot",
        "\\multirowcell": "moot",
        "\\texorpdfstring": "tm",
        "\\newtheorem": "smomo",
        "\\newcolumntype": "mom",
        "\\cmidrule": "opm",
        "\\tabincell": "mt",
        "\\ldelim": "mmmo",
        "\\rdelim": "mmmo",
        "\\hbox": "d",
        "\\tablenum": "ot",
        "\\num": "ot",
        "\\pgfmathprintnumber": "ot",
        "\\convertcolorspec": "mmmm",
        "\\numprint": "ot",
        "\\SI": "ott",
        "\\qty": "ott",
        "\\addplot": "o",
    }
)

HEADINGS = {"\\chapter": 0, "\\section": 1, "\\subsection": 2, "\\subsubsection": 3, "\\paragraph": 4}
TITLES = _commands("title icmltitle Title mlsystitle aistatstitle sysmltitle papertitle")
CITATIONS = _commands(
    """cite citep citet citealp citealt citeauthor citeyear citeyearpar newcite shortcite parencite textcite autocite
    Citet Citep citenum citeN citeA citeNP footcite supercite yrcite namecite upcite"""
)
REFERENCES = _commands("ref eqref pageref subref")
NAMED_REFERENCES = _commands("cref Cref autoref Autoref vref")
FOOTNOTES = _commands("footnote footnotetext tablefootnote blfootnote")
BOLD = _commands(
    "textbf bf bfseries mathbf boldsymbol bm pmb boldmath bold mathbold textBF mathbfit fontseries contour"
)
UNDERLINES = _commands("underline uline ul uuline")
COLOURS = _commands("textcolor mathcolor color")
SIZES = _commands("tiny scriptsize footnotesize small scriptstyle")
CAPTIONS = _commands("caption captionof subcaption tbl captionabove captionbelow topcaption bottomcaption tablecaption")
PICTURES = _commands("includegraphics includesvg includepdf epsfig")
BACKGROUNDS = _commands("cellcolor rowcolor rowcolors columncolor colorbox fcolorbox tcbox")
# The reader's own commands, which no source can spell.
SET_FORMAT = "\\set format"
COMPUTED = "⁇"  # stands for a number that TeX would work out
FULL_RULES = _commands(
    "hline toprule midrule bottomrule botrule specialrule Xhline hlineB hdashline hhline Hline startdata"
)
ROW_ENDS = _commands("\\ tabularnewline cr")

# A paper may restyle these, but they keep their meaning.
STRUCTURAL = (
    _commands(
        """begin end input include label caption captionof multicolumn multirow item par maketitle abstract appendix
        url href footnote textbf bf bfseries mathbf underline rowcolor cellcolor cline cmidrule includegraphics
        bibitem bibliography author thanks pm % & def newcommand renewcommand let fi else subfloat subfigure"""
    )
    | {*HEADINGS, "\\title", "\\cite", "\\citep", "\\citet", "\\newcite", "\\shortcite", "\\ref"}
    | FULL_RULES
    | ROW_ENDS
)

TABULARRAYS = frozenset({"tblr", "longtblr", "talltblr", "booktabs", "longtabs", "talltabs"})
TABULARS = {
    "tabular": "om",
    "tabular*": "mom",
    "tabularx": "mom",
    "tabulary": "mom",
    "xltabular": "mom",
    "longtable": "om",
    "longtable*": "om",
    "supertabular": "m",
    "supertabular*": "mm",
    "mpsupertabular": "m",
    "xtabular": "m",
    "xtabular*": "mm",
    "mpxtabular": "m",
    "deluxetable": "om",
    "deluxetable*": "om",
    "NiceTabular": "omo",
    "NiceTabular*": "momo",
    "NiceTabularX": "momo",
    **dict.fromkeys(TABULARRAYS, "om"),
    "tabu": "",
    "longtabu": "",
}
FLOATS = {
    name + star: signature
    for star in ("", "*")
    for names, signature in (
        ("table figure sidewaystable sidewaysfigure SCtable SCfigure margintable teaserfigure", "oo"),
        ("wraptable wrapfigure", "omom"),
        ("subtable subfigure", "og"),
    )
    for name in names.split()
}
OTHER_FLOATS = frozenset({"algorithm", "algorithm*", "listing", "listing*", "procedure"})
DRAWINGS = frozenset({"tikzpicture", "pgfpicture", "picture", "pspicture", "axis", "overpic", "forest", "tikzcd"})
SKIPPED_ENVIRONMENTS = DRAWINGS | {"icmlauthorlist", "IEEEbiography", "IEEEbiographynophoto"}
ENVIRONMENT_SIGNATURES = {
    "minipage": "ooom",
    "adjustbox": "m",
    "array": "om",
    "multicols": "m",
    "spacing": "m",
    "turn": "m",
    "rotate": "m",
    "CJK": "omm",
    "CJK*": "omm",
    "list": "mm",
    "alignat": "m",
    "IEEEeqnarray": "m",
    "varwidth": "om",
    "thebibliography": "g",
}
INLINE_ENVIRONMENTS = frozenset({"array", "cases", "aligned", "split", "math", "matrix", "bmatrix", "pmatrix", "small"})
