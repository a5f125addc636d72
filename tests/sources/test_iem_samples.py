"""Replies recorded from the real service, and a few reports worked out by hand."""

import numpy as np
import pytest

from tempcast.sources.history.iem import reports, stations
from tests.data import hour, seconds


@pytest.fixture(params=["tabs", "commas"])
def sample(request, shared):
    def read(name):
        body = (shared / "samples/iem" / name).read_bytes()
        return body if request.param == "tabs" else body.split(b"\n", 5)[5].replace(b"\t", b",")

    return read


def test_fahrenheit_reports_at_twenty_to_count_for_the_next_hour(sample):
    instants, columns = reports.parse(sample("asos_VOHY_all_columns.tsv"), elevation=545)
    assert (len(instants), np.isnan(columns["t2m"]).sum(), instants[0]) == (414, 5, seconds(["2014-03-01T00:40Z"])[0])
    history = reports.hourly(instants, columns)
    assert history.start == hour("2014-03-01T01:00Z") and not history.late[0]
    # 4 knots from 130°, and 1015 hPa brought up to 545 m.
    assert history.values[0, :5] == pytest.approx([21.0, 16.0, 951.0, -1.576, 1.323], rel=1e-3)


def test_a_raw_report_gives_its_remark(sample):
    instants, columns = reports.parse(sample("asos_CVG_all_report_types.tsv"))
    routine = instants == seconds(["2024-03-01T00:52Z"])
    assert (columns["t2m"][routine], columns["d2m"][routine]) == (pytest.approx([2.8]), pytest.approx([-10.6]))


def test_a_header_alone_is_no_reports(sample):
    assert len(reports.hourly(*reports.parse(sample("asos_no_rows.tsv")))) == 0


def test_rain_in_special_reports_is_not_counted_twice():
    rows = ("00:20,5,1.0", "00:40,5,2.0", "00:51,5,2.5", "01:51,4,0.0")
    body = "station,valid,tmpc,p01m\n" + "".join(f"ORD,2024-05-01 {row}\n" for row in rows)
    history = reports.hourly(*reports.parse(body.encode()))
    assert history.between(hour("2024-05-01T01:00Z"), history.end)["tp"].tolist() == [2.5, 0.0]


@pytest.mark.parametrize(
    "body",
    [b"", b"station", b"station,valid,tmpc\nORD,2024-05-01 00:51,1", b"station,valid,tmpc\nORD,x,1\n", b"ERROR\n"],
)
def test_a_broken_table_is_refused(body):
    with pytest.raises(ValueError, match="cut-off"):
        reports.parse(body)


def test_a_network_lists_its_reporting_stations(shared):
    listed = stations.parse((shared / "samples/iem/network_IN__ASOS.json").read_bytes())
    station = stations.called("vohy", listed)
    assert len(listed) == 127
    assert (station.latitude, station.longitude, station.elevation) == pytest.approx((17.45312, 78.46759, 545), abs=0.5)
