"""The equation on a fit's page is enough to predict by hand."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import BSpline, CubicSpline

import priorbench

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(RNG.gamma(3, 10, (200, 8)), columns=[*"abcdefh", "y"])
TABLE["g"] = RNG.choice(["p", "q"], 200)
FORMULA = (
    "y ~ center(a) * C(g) + scale(log(b)) + s(c) + poly(d, 3) + bs(e, df=4)"
    " + cr(f, df=3, constraints='center') + cc(h, df=3, constraints='center')"
)


def numbers(text):
    return np.array(text.rstrip(":.").split(", "), float)


def columns_by_hand(lines, rows):
    """Follow each definition as a reader would."""
    known = {**rows, "log": np.log}
    columns = {"C(g)[T.q]": rows["g"] == "q"}
    for line in lines:
        if found := re.fullmatch(r"With u = (.*),", line):
            known["u"] = eval(found[1], known)
        elif found := re.fullmatch(r"Its bends .* in (\w), held from (.*) to (.*)\.", line):
            x = rows[found[1]].clip(float(found[2]), float(found[3]))
            call, ends = f"s({found[1]})", "natural"
        elif found := re.fullmatch(r"The columns of (.*) are (\w+) cubic splines in (\w)\.", line):
            call, ends, x = found[1], found[2], rows[found[3]]
        elif found := re.fullmatch(r"(.*)\[j\] is B-spline .* in (\w)\. .* cubic\.", line):
            call, x = found[1], rows[found[2]]
        elif found := re.fullmatch(r"  Its knots are (.*)", line):
            basis = BSpline.design_matrix(x, numbers(found[1]), 3).toarray()
            columns |= {f"{call}[{j}]": column for j, column in enumerate(basis.T)}
        elif found := re.fullmatch(r"  At the knots (.*)", line):
            knots = numbers(found[1])
        elif found := re.fullmatch(r"  (\[.*\]) is (.*)", line):
            spline = CubicSpline(knots, numbers(found[2]), bc_type=ends)
            inside = x.clip(knots[0], knots[-1])
            columns[call + found[1]] = spline(inside) + spline(inside, 1) * (x - inside)
        else:
            name, value = line.strip().split(" = ")
            columns[name] = eval(value.replace("×", "*").replace("^", "**"), known)
    return columns


@pytest.mark.parametrize("is_reloaded", [False, True])
def test_the_printed_equation_gives_the_predictions(is_reloaded, tmp_path):
    fit = priorbench.fit(TABLE, formula=FORMULA, prior="flat")
    fit.save(tmp_path / "first")
    if is_reloaded:
        priorbench.load(tmp_path / "first").save(tmp_path / "second")
    (page,) = (tmp_path / ("second" if is_reloaded else "first")).glob("*.html")
    text = html.unescape(re.search(r'id="equation">(.*?)</pre>', page.read_text(), re.S)[1])
    (intercept, *terms), definitions = (part.splitlines() for part in text.split("\n\n"))
    columns, eta = columns_by_hand(definitions, TABLE), float(intercept.removeprefix("η = "))
    for term in terms:
        slope, name = term.split(" × ")
        product = np.prod([columns[factor] for factor in name.split(":")], axis=0)
        eta = eta + float(slope.replace(" ", "")) * product
    assert eta == pytest.approx(fit.predict(TABLE)["mean"].to_numpy(), abs=1e-3)
