import json

import numpy as np
import pandas as pd
import pytest

from simkit.inputs.background import read_background
from simkit.inputs.data import read_data
from simkit.support.errors import InputError, Skip
from simkit.views import GenomeWide, Individuals, Instruments

BACKGROUND = {"C": [[1.1, 0.1], [0.1, 1.2]], "Omega": [[2e-7, 1e-8], [1e-8, 1e-7]]}


def effects(count=6, **columns):
    rng = np.random.default_rng(1)
    table = {
        "SNP": [f"rs{i}" for i in range(count)],
        "beta.exposure": rng.normal(0, 0.012, count),
        "se.exposure": rng.uniform(0.009, 0.011, count),
        "beta.outcome": rng.normal(0, 0.012, count),
        "se.outcome": rng.uniform(0.009, 0.011, count),
    }
    return pd.DataFrame(table | {name.replace("_dot_", "."): v for name, v in columns.items()})


def people(**columns):
    table = {"exposure": [0.1, 0.2, 0.3, 0.4], "outcome": [1.0, 2.0, 3.0, 4.0], "g1": [0, 1, 2, 2]}
    return pd.DataFrame(table | columns)


@pytest.fixture
def read(tmp_path):
    def through_a_file(table, **options):
        table.to_csv(tmp_path / "data.csv", index=False)
        return read_data(tmp_path / "data.csv", **options)

    return through_a_file


def test_a_file_and_a_dataframe_give_the_same_floats(read):
    table = effects()
    for data in read(table), read_data(table):
        view = data.view(Instruments)
        assert view is data.view(Instruments)
        assert view.snp.tolist() == table["SNP"].tolist()
        assert view.beta_exposure.tolist() == table["beta.exposure"].tolist()
        assert view.se_outcome.tolist() == table["se.outcome"].tolist()
        assert view.n_exposure is view.ld_score is view.p_threshold is None


def test_optional_columns_reach_the_view(read):
    table = effects(
        3,
        L2=[1.5, 2, 3],
        Threshold=2e-5,
        pval_dot_exposure=[1e-9, 0, None],
        eaf_dot_exposure=[0.1, 0.2, 0.3],
        samplesize_dot_exposure=[100, None, 300],
        samplesize_dot_outcome=None,
    )
    table.loc[2, "beta.exposure"] = 1.959963984540054 * table.loc[2, "se.exposure"]
    view = read(table).view(Instruments)
    assert view.ld_score.tolist() == [1.5, 2, 3]
    assert view.adjusted_threshold == 2e-5
    assert view.pvalue_exposure == pytest.approx([1e-9, 0, 0.05], rel=1e-12, abs=0)
    assert view.frequency.tolist() == [0.1, 0.2, 0.3]
    assert view.n_exposure.tolist() == [100, 200, 300]
    assert view.n_outcome is None


def test_rows_that_twosamplemr_rejects_are_not_used_or_checked(read):
    table = effects(3, mr_keep=[True, False, True])
    table.loc[1, "se.outcome"] = np.nan
    for data in read(table), read_data(table):
        assert data.view(Instruments).snp.tolist() == ["rs0", "rs2"]


def test_a_threshold_narrows_the_instruments_and_their_adjusted_threshold(read):
    table = effects(3, pval_dot_exposure=[1e-9, 1e-6, 5e-8], Threshold=2e-5)
    view = read(table, p_threshold=5e-8).view(Instruments)
    assert view.snp.tolist() == ["rs0", "rs2"]
    assert view.p_threshold == view.adjusted_threshold == 5e-8


def test_a_third_samples_p_values_do_the_selecting(read):
    table = effects(2, pval_dot_exposure=[1e-9, 0.5], pval_dot_selection=[1e-4, 1e-9])
    view = read(table, p_threshold=5e-8).view(Instruments)
    assert view.selected_independently
    assert view.snp.tolist() == ["rs1"]


def test_marked_instruments_take_their_background_from_all_snps_in_genome_order(read):
    count = 3000
    table = effects(
        count,
        CHR=np.repeat(["chr2", "chr10"], count // 2),
        BP=np.arange(count) % (count // 2),
        L2=np.random.default_rng(2).uniform(1, 9, count),
        instrument=(np.arange(count) % 500 == 0).astype(int),
    )
    data = read(table.sample(frac=1, random_state=1))
    everything, instruments = data.view(GenomeWide), data.view(Instruments)
    assert everything.snp.tolist() == table["SNP"].tolist()
    assert instruments.snp.tolist() == table["SNP"][::500].tolist()
    assert everything.instruments is instruments
    assert instruments.background is everything.background
    given = read(table, background=BACKGROUND)
    for kind in GenomeWide, Instruments:
        assert given.view(kind).background.C.tolist() == BACKGROUND["C"]


def test_a_background_comes_from_a_file_or_from_text(read, tmp_path):
    (tmp_path / "b.json").write_text(json.dumps(BACKGROUND), encoding="utf-8-sig")
    for source in tmp_path / "b.json", json.dumps(BACKGROUND):
        view = read(effects(), background=source).view(Instruments)
        assert view.background.Omega.tolist() == BACKGROUND["Omega"]


def test_what_the_data_lack_is_said(read):
    with pytest.raises(Skip, match="genome-wide"):
        read(effects()).view(GenomeWide)
    with pytest.raises(Skip, match="genome-wide"):
        _ = read(effects()).view(Instruments).background
    with pytest.raises(Skip, match="dosages"):
        read(effects()).view(Individuals)
    with pytest.raises(Skip, match=r"beta\.exposure"):
        read(people()).view(Instruments)


def test_people_need_both_traits_and_their_names_are_no_dosages(read):
    table = people(IID=[11, 12, 13, 14], site="a", g2=[2, None, 1, 0], outcome=[1, 2, 3, None])
    view = read(table).view(Individuals)
    assert view.snp.tolist() == ["g1", "g2"]
    assert view.exposure.tolist() == [0.1, 0.2, 0.3]
    assert view.dosages.tolist() == [[0, 2], [1, 1.5], [2, 1]]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (effects().drop(columns="se.outcome"), {}, "add a column 'se.outcome'"),
        (effects(2, beta_dot_outcome=[0.1, "x"]), {}, "line 3, column 'beta.outcome'.*'x'"),
        (effects(2, beta_dot_outcome=[None, 1]), {}, "line 2, column 'beta.outcome'.*nothing"),
        (effects(2, se_dot_exposure=[0.1, 0]), {}, "line 3, column 'se.exposure'.*above 0"),
        (effects(2, pval_dot_exposure=[0.1, 7.3]), {}, "line 3, column 'pval.exposure'"),
        (effects(2, Threshold=[1e-5, 1e-6]), {}, "line 3, column 'Threshold'.*same"),
        (effects(2, instrument=[1, 2]), {}, "line 3, column 'instrument'"),
        (effects(2, SNP="rs1"), {}, "line 3, column 'SNP'.*repeat"),
        (effects(2, SNP=["rs1", "Total"]), {}, "line 3, column 'SNP'.*row of totals"),
        (effects(2, outcome=["CHD", "T2D"]), {}, "several pairs.*'CHD' and 'T2D'"),
        (
            effects(2, effect_allele_dot_exposure="a", effect_allele_dot_outcome=["A", "G"]),
            {},
            "line 3.*harmonise",
        ),
        (effects(), {"p_threshold": 5}, "--p-threshold"),
        (effects(), {"background": {"C": BACKGROUND["C"]}}, "Omega: is required"),
        (effects(), {"background": BACKGROUND | {"C": [[1, 0], [1, 1]]}}, "C: must be symmetric"),
        (effects(), {"background": "absent.json"}, "absent.json: No such file"),
        (people(age=[50, 60, 70, 80]), {}, "line 2, column 'age'.*dosage"),
        (people(g1=[0, 1, "two", 2]), {}, "line 4, column 'g1'.*'two'"),
        (people().drop(columns="g1"), {}, "add a column of dosages"),
        (people().drop(columns="outcome"), {}, "add a column 'outcome'"),
        (people(), {"p_threshold": 1e-5}, "only to a table of harmonised effects"),
    ],
)
def test_faults_are_named(read, table, options, message):
    with pytest.raises(InputError, match=message):
        read(table, **options)


def test_twosamplemrs_own_table_is_read_as_it_is(real_data):
    view = read_data(real_data / "sumstats/twosamplemr_harmonised_bmi_chd.tsv").view(Instruments)
    assert len(view) == 79
    assert (view.snp[0], view.beta_exposure[0], view.n_outcome[0]) == ("rs1000940", 0.0184, 184305)


def test_a_background_may_hold_other_keys():
    given = {"C": [[1, 0.1], [0.1, 1]], "Omega": [[2, 0], [0, 1]], "true_beta": 0.2}
    assert read_background(given).C.tolist() == given["C"]


@pytest.mark.parametrize("columns", [("rsid", "beta", "se"), ("beta.exposure", "se.exposure")])
def test_one_trait_s_gwas_is_sent_to_the_design_that_harmonises(read, columns):
    for reader in read, read_data:
        with pytest.raises(InputError, match=r"`design: gwas`.*docs/real-data\.md"):
            reader(pd.DataFrame(1.0, [0], columns))


def test_methods_see_the_p_values_that_selected_the_instruments(read):
    table = effects(2, pval_dot_exposure=[1e-9, 0.5], pval_dot_selection=[1e-4, 1e-9])
    assert read(table).view(Instruments).pvalue_exposure.tolist() == [1e-4, 1e-9]


def test_plink_s_code_for_no_value_is_not_taken_for_a_trait(read):
    with pytest.raises(InputError, match="line 3, column 'outcome': must be NA if it is missing"):
        read(people(outcome=[1.5, -9, 3, -2]))
    assert read(people(outcome=[4, -9, -7, 0])).view(Individuals).outcome[1] == -9
