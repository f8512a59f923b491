"""The MR-APSS authors' own result tables, through our scoring and our figures."""

import pandas as pd
import pytest

from simkit.figures.catalogue import chosen
from simkit.figures.drawing import draw, rows_of, styles_for
from simkit.figures.source import Source
from simkit.results.manifest import Manifest, MethodRecord, SettingRecord
from simkit.results.run import Run
from simkit.scoring.summary import summarise

# Their name, our label, and the significant pairs outside the grey cells.
METHODS = [
    ("IVW", "ivw", 142),
    ("dIVW", "divw", 141),
    ("RAPS", "raps", 58),
    ("Egger", "egger", 8),
    ("MRMix", "mrmix", 32),
    ("cML-MA", "cml-ma-dp", 67),
    ("Weighted-median", "weighted-median", 52),
    ("Weighted-mode", "weighted-mode", 3),
    ("CAUSE", "cause", 15),
    ("MR-APSS", "mr-apss-v1", 34),
]
TABLE_S4 = {
    "BMI": "Angina CAD Depression HBP Income Smoking T2D Urate",
    "Depression": "Insomnia",
    "HBP": "Angina BMI CAD Urate",
    "Height_GIANT": "BMI CAD Income",
    "Height_UKB": "Angina BMI CAD Income Intelligence",
    "Income": "BMI Depression Intelligence",
    "Insomnia": "Depression Neuroticism",
    "Intelligence": "Income",
    "Neuroticism": "Anorexia Insomnia MDD SCZ SWB",
    "SCZ": "Depression",
    "T2D": "Angina CAD HBP",
}
COLUMNS = {"beta.hat": "estimate", "pval": "pvalue", "nsnp": "n_instruments", "nvalid": "n_valid"}
LDSC = {"rg": "r_g", "rg.se": "r_g_se", "C1": "c1", "C2": "c2", "C12": "c12", "C12.se": "c12_se"}
FIGURES = {figure.id: figure for figure in chosen(["real-data"])[0].figures}


@pytest.fixture(scope="module")
def sources(real_data):
    folder = real_data / "published-results"
    fits = pd.concat(pd.read_csv(path, sep="\t") for path in folder.glob("traits-*.tsv.gz"))
    fits["method"] = fits["Method"].map({theirs: ours for theirs, ours, _ in METHODS})
    pairs = pd.read_csv(folder / "pairs-ldsc.tsv.gz", sep="\t")
    pairs = pairs[pairs["outcome"].isin(fits["outcome"])].reset_index(names="replicate")
    pairs = pairs.rename(columns={theirs: f"ldsc_{ours}" for theirs, ours in LDSC.items()})
    labels = [ours for _, ours, _ in METHODS]
    rows = pairs.merge(pd.DataFrame({"method": labels}), how="cross")
    rows = rows.merge(fits.rename(columns=COLUMNS), "left", ["exposure", "outcome", "method"])
    rows = rows.assign(setting="s", negative_control=False, truth=float("nan"))
    rows["status"] = rows["pvalue"].notna().map({True: "ok", False: "skipped"})
    manifest = Manifest(
        **{"name": "published", "design": "gwas", "simulated": False, "replicates": len(pairs)},
        settings=[SettingRecord(name="s", parameters={})],
        methods=[MethodRecord(label=each, name=each, view="Instruments") for each in labels],
    )
    return {"phenome": Source(Run(folder, manifest, rows, summarise(rows, manifest)))}


def test_each_method_has_its_published_count_of_significant_pairs(sources):
    summary = sources["phenome"].run.summary.query("metric == 'discoveries'")
    assert list(summary["value"]) == [count for *_, count in METHODS]
    assert set(summary["n_used"]) == {650}


def test_the_causal_maps_mark_those_pairs(sources):
    for number, (_, label, count) in enumerate(METHODS[:9], 22):
        [[(_, cells)]] = rows_of(FIGURES[f"S{number}"], sources)
        assert cells["mark"].isin(["positive", "negative"]).sum() == count
        assert cells["alike"].sum() == 10
        untested = cells["exposure"][cells["mark"] == "not tested"]
        assert set(untested) == (set() if label == "cause" else {"ASD", "MDD", "NEB", "SWB"})


def test_table_s4_has_the_36_pairs_and_the_borderline_one(sources, tmp_path):
    figures = FIGURES["table-S4"], FIGURES["S22"]
    for figure in figures:
        draw(figure, sources, styles_for(figures, sources), tmp_path)
    table = pd.read_csv(tmp_path / "table-S4.csv", index_col=["exposure", "outcome"])
    printed = {(x, y) for x, outcomes in TABLE_S4.items() for y in outcomes.split()}
    assert len(printed) == 36
    assert set(table.index) == printed | {("T2D", "BMI")}
    assert table.loc["T2D", "BMI"].filter(like="discovered")["cause: discovered"]
    by_egger_alone = table["egger: discovered"] & ~table["mr-apss-v1: discovered"]
    assert set(table.index[by_egger_alone]) == {("HBP", "BMI"), ("HBP", "Urate")}
    row = table.loc["BMI", "T2D"]
    columns = ["ldsc_r_g", "ldsc_c12", "ldsc_c1", "mr-apss-v1: estimate", "ivw: estimate"]
    assert list(row[columns]) == pytest.approx([0.55, 0.14, 1.18, 0.33, 0.42], abs=0.005)
    counts = ["mr-apss-v1: n_instruments", "mr-apss-v1: n_valid", "ivw: n_instruments"]
    assert list(row[counts]) == pytest.approx([1296, 190, 399], abs=0.5)
