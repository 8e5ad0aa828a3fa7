import pytest

from kb_assets.cleaning.engine.folding import fold
from kb_assets.cleaning.engine.normalise import normalise


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("<p>Um</p><p>Dois<br>\nTrês</p>", "Um\n\nDois\nTrês"),
        ('<div style="color:red">Fe<b>ch</b>ou&nbsp;&amp; saiu</div>', "Fechou & saiu"),
        ("<ul><li>a</li><li>b</li></ul>", "a\nb"),
        ("<table><tr><td>Peso</td><td>12</td></tr><tr><td>Cor</td></tr></table>", "Peso | 12\nCor"),
        ("<html><head><style>p{x:1}</style></head><body><!-- a -->Oi<script>f()</script></body>", "Oi"),
        ("<p>O campo <vFrete>0</vFrete> some</p>", "O campo <vFrete>0</vFrete> some"),
        ("&lt;p&gt;Falta &amp;lt;cEAN&amp;gt;&lt;/p&gt;", "Falta <cEAN>"),
        ("&#60;p&#62;a &#38;amp;lt; b&#60;/p&#62;", "a &lt; b"),
        ("&lt;cEAN&gt; com &amp;amp;", "<cEAN> com &amp;"),
        ("Loja\tCota\tCor\nSul\t\tazul\n\nFim", "Loja | Cota | Cor\nSul | | azul\n\nFim"),
        ("#\tCor\n1\tazul", "# | Cor\n1 | azul"),
        ("Loja    Cor\nPraia Sul  azul", "Loja | Cor\nPraia Sul | azul"),
        ("Cor:\tazul\nPeso:\t12\n1.\tAbra\n2.\tFeche", "Cor: azul\nPeso: 12\n1. Abra\n2. Feche"),
        (
            'Veja <a href="https://example.com/a?b=1&amp;c">aqui</a>.',
            "Veja aqui (https://example.com/a?b=1&c).",
        ),
        ('<a href="http://example.com/" rel="x">example.com</a>', "example.com"),
        ("<p>a</p><blockquote>b<br>c<blockquote>d</blockquote></blockquote>e", "a\n\n> b\n> c\n\n> > d\n\ne"),
        ("copo d&#39;água", "copo d'água"),
        ("a\x00b\u200bc\x07\ud800 &#0;", "abc \ufffd"),
        ("\x1b[31mERRO\x1b[0m", "ERRO"),
        ("ac\u0327a\u0303o １２３ 9999\u20110000", "ação 123 9999-0000"),
        ("  a \t b\r\n\r\n\r\n\r\nc\u2028d ", "a b\n\nc\nd"),
    ],
)
def test_markup_and_odd_characters_become_plain_text(raw: str, plain: str) -> None:
    assert normalise(raw).text == plain


@pytest.mark.parametrize(
    "pasted",
    [
        "<ide><cUF>35</cUF></ide>",
        "select * from t where a <b and c> 2 and d <> 3",
        "A tag <br> aparece no recibo",
        "Use:\n```\n<div><p>x</p></div>\n```",
        "https://example.com/?a=1&copy=2",
        "if x:\n    fechar()",
        "nº 5, 1ª via, 20 m²",
    ],
)
def test_what_people_paste_survives(pasted: str) -> None:
    assert normalise(pasted).text == pasted


@pytest.mark.parametrize(
    ("text", "folded"),
    [("AÇÃO Nº 1?", "acao no 1?"), ("İş ﬁm? “Ő”", "is ﬁm? “o”"), ("Straße ½", "straße ½")],
)
def test_folding_drops_case_and_accents_but_moves_nothing(text: str, folded: str) -> None:
    assert fold(text) == folded
