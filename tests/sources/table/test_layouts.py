"""Tables in the shapes that loggers and weather services write. Each is read right, or refused with the way out."""

import gzip
import zipfile
from datetime import datetime, time

import numpy as np
import openpyxl
import pytest

from tempcast.core.errors import TempcastError
from tempcast.sources.table import text
from tests.tables import read, read_all, times

BERLIN, UTC = {"tz": "Europe/Berlin"}, {"tz": "UTC"}
CELSIUS = {"units": {"t2m": "degC"}}

# A table, the answers that it needs, and what its first row says.
LAYOUTS = {
    "davis": (
        "\t\tTemp\tHi\tLow\tOut\tDew\tWind\tWind\tWind\tHi\tHi\tWind\tHeat\t\t\tRain\tIn \tIn\n"
        "Date\tTime\tOut\tTemp\tTemp\tHum\tPt.\tSpeed\tDir\tRun\tSpeed\tDir\tChill\tIndex"
        "\tBar  \tRain\tRate\tTemp\tHum\n"
        "6/21/16\t12:30 a\t68.0\t69.0\t67.0\t80\t59.0\t10.0\tW\t5.0\t14.0\tNW\t66.0\t70.0\t29.9\t0\t0\t75\t40\n"
        "6/21/16\t1:00 p\t77.0\t78.0\t76.0\t70\t59.0\t0.0\t---\t0.0\t0.0\t---\t77.0\t79.0\t29.9\t0\t0\t75\t40\n",
        {"tz": "-05:00", "units": {"t2m": "degF", "wind": "mph"}},
        {"time": "2016-06-21T05:30", "t2m": 20, "d2m": 15, "u10": 4.47, "v10": 0},
    ),
    "davis online": (
        '"Orchard"\n"6/21/24 12:00 AM : 1 Week"\n"Console","Console","Vantage Vue","Vantage Vue","Vantage Vue"\n'
        '"Date & Time","Inside Temp - °C","Temp - °C","High Temp - °C","Hum - %"\n'
        '"6/21/24 12:15 AM","25","20","21","100"\n"6/21/24 12:30 AM","25","--","--","--"\n',
        BERLIN,
        {"time": "2024-06-20T22:15", "t2m": 20, "d2m": 20},
    ),
    "ecowitt card": (
        "Time,Indoor Temperature(℃),Indoor Humidity(%),Outdoor Temperature(℃),Outdoor Humidity(%),Dew Point(℃),"
        "Feels Like(℃),Wind(km/h),Gust(km/h),Wind Direction(deg),ABS Pressure(hPa),REL Pressure(hPa),Daily Rain(mm)\n"
        "2024/3/5 7:05,21.0,40,3.5,80,0.4,1.0,18.0,30.0,180,960.1,1013.2,4.0\n",
        BERLIN,
        {"time": "2024-03-05T06:05", "t2m": 3.5, "d2m": 0.4, "sp": 960.1, "u10": 0, "v10": 5},
    ),
    "ecowitt groups": (
        ",Indoor,,Outdoor,,\nTime,Temperature(℉),Humidity(%),Temperature(℉),Feels Like(℉),Dew Point(℉)\n"
        "2024-03-05 07:00,70,40,41,35,32\n",
        UTC,
        {"time": "2024-03-05T07:00", "t2m": 5, "d2m": 0},
    ),
    "netatmo": (
        'Name;Long;Lat;ModuleName;ModuleType\n"Home";7.13;50.85;"Garden";Outdoor\n'
        'Timestamp;"Timezone : Europe/Berlin";Temperature;Humidity\n1622498702;"2021/06/01 00:05:02";12.6;100\n',
        CELSIUS,
        {"time": "2021-05-31T22:05:02", "t2m": 12.6, "d2m": 12.6},
    ),
    "campbell": (
        '"TOA5","Field","CR1000","1234","CR1000.Std.32","CPU:met.CR1","5678","Hourly"\n'
        '"TIMESTAMP","RECORD","PTemp_C_Avg","AirTC_Avg","AirTC_Max","RH","WS_ms_Avg","WindDir","Rain_mm_Tot"\n'
        '"TS","RN","Deg C","Deg C","Deg C","%","meters/second","degrees","mm"\n'
        '"","","Avg","Avg","Max","Smp","Avg","Smp","Tot"\n'
        '"2024-03-05 07:00:00",0,9.1,3.5,4.0,100,2,90,0.2\n"2024-03-05 08:00:00",1,9.1,"NAN",4.0,100,2,90,0\n',
        UTC,
        {"time": "2024-03-05T07:00", "t2m": 3.5, "d2m": 3.5, "u10": -2, "v10": 0, "tp": 0.2},
    ),
    "day of the year": (
        "Year,DOY,Time,Air Temp (C)\n2024,60,2400,3.5\n2024,61,100,3.0\n2024,61,200,3.0\n",
        UTC,
        {"time": "2024-03-01T00:00", "t2m": 3.5},
    ),
    "meteostat": (
        "year,month,day,hour,temp,temp_source,rhum,rhum_source\n2024,3,5,7,3.5,metar,100,metar\n",
        UTC | CELSIUS,
        {"time": "2024-03-05T07:00", "t2m": 3.5, "d2m": 3.5},
    ),
    "home assistant": (
        "entity_id,state,last_changed\nsensor.garden,3.5,2024-03-05T07:01:02.345Z\n"
        "sensor.garden,unavailable,2024-03-05T07:11:00.000Z\nsensor.hall,21,2024-03-05T07:01:00.000Z\n",
        {"columns": {"t2m": "state"}, "station": "sensor.garden"} | CELSIUS,
        {"time": "2024-03-05T07:01:02", "t2m": 3.5},
    ),
    "environment canada": (
        '"Longitude (x)","Latitude (y)","Station Name","Climate ID","Date/Time (LST)","Year","Month","Day",'
        '"Time (LST)","Temp (°C)","Temp Flag","Dew Point Temp (°C)","Wind Dir (10s deg)","Wind Spd (km/h)",'
        '"Stn Press (kPa)","Wind Chill"\n'
        '"-75.67","45.32","OTTAWA A","6106001","2023-07-01 00:00","2023","07","01","00:00","19.7","","17.8","27","18",'
        '"100.04",""\n"-75.67","45.32","OTTAWA A","6106001","2023-07-01 01:00","2023","07","01","01:00"\n',
        {"tz": "-05:00"},
        {"time": "2023-07-01T05:00", "t2m": 19.7, "d2m": 17.8, "sp": 1000.4, "u10": 5, "v10": 0},
    ),
    "meteoswiss": (
        "station_abbr;reference_timestamp;tre200s0;tre005s0;tde200s0\nBER;20.09.2026 11:40;17.7;25.0;8.6\n",
        UTC,
        {"time": "2026-09-20T11:40", "t2m": 17.7, "d2m": 8.6},
    ),
    "knmi": (
        "# STN      LON(east)   LAT(north)     ALT(m)  NAME\n# 260:         5.180       52.100       1.90  DE BILT\n"
        "# YYYYMMDD = datum (YYYY=jaar,MM=maand,DD=dag); \n# HH       = tijd (HH=uur, UT.12 UT=13 MET, 14 MEZT); \n"
        "# DD       = Windrichting (in graden), 990=veranderlijk\n# FF       = Windsnelheid (in 0.1 m/s)\n"
        "# T        = Temperatuur (in 0.1 graden Celsius) op 1.50 m hoogte\n"
        "# T10N     = Minimumtemperatuur (in 0.1 graden Celsius) op 10 cm\n"
        "# RH       = Uursom van de neerslag (in 0.1 mm) (-1 voor <0.05 mm)\n"
        "# P        = Luchtdruk (in 0.1 hPa) herleid naar zeeniveau\n# \n"
        "# STN,YYYYMMDD,   HH,   DD,   FF,    T, T10N,   RH,    P\n# \n"
        "  260,20171003,   24,  270,   90,  -99,     ,   12,10104\n"
        "  260,20171004,    1,  990,   10,  -98,     ,   -1,10104\n",
        UTC,
        {"time": "2017-10-04T00:00", "t2m": -9.9, "u10": 9, "v10": 0, "tp": 1.2},
    ),
    "units in cells": (
        "Date,Time,Temperature,Dew Point,Humidity,Wind,Speed,Gust,Pressure\n"
        "2024-03-05,12:04 AM,41.0\xa0°F,32.0\xa0°F,70\xa0%,North,0.0\xa0mph,1.0\xa0mph,29.53\xa0in\n",
        UTC,
        {"time": "2024-03-05T00:04", "t2m": 5, "d2m": 0, "sp": 1000, "u10": 0, "v10": 0},
    ),
    "aligned with a summary": (
        "Device Model: RC-5\nStart Time: 2024-03-05 07:00:00\nMaximum: 4.0°C\n\n"
        "No.    Time                   Temperature°C\n"
        "1      2024-03-05 07:00:00    3.5\n2      2024-03-05 07:15:00    3.6\n3      2024-03-05 07:30:00    4.0\n",
        UTC,
        {"time": "2024-03-05T07:00", "t2m": 3.5},
    ),
    "tinytag": (
        ",Time,1\nS/N,,712345\nType,,TGP-4017\nProperty,,Temperature\n"
        "1,25 Mar 2024 07:00:00,3.512 °C\n2,25 Mar 2024 07:30:00,3.6 °C\n",
        UTC | {"columns": {"t2m": "3"}},
        {"time": "2024-03-25T07:00", "t2m": 3.512},
    ),
    "serial number in one row": (
        "Shed,Time,Celsius(°C),Humidity(%rh),Serial Number\n1,25/03/2024 07:00:00,3.5,100,0123\n"
        "2,25/03/2024 08:00:00,4.0,100\n3,25/03/2024 09:00:00,4.0,100\n",
        UTC,
        {"time": "2024-03-25T07:00", "t2m": 3.5, "d2m": 3.5},
    ),
    "buoy": (
        "#YY  MM DD hh mm WDIR WSPD GST   PRES  ATMP  WTMP\n#yr  mo dy hr mn degT m/s  m/s    hPa  degC  degC\n"
        "2024 03 05 07 50 270  5.0  6.0 1015.0   3.5   8.0\n2024 03 05 08 50 999 99.0 99.0 9999.0 999.0   8.0\n",
        UTC,
        {"time": "2024-03-05T07:50", "t2m": 3.5, "sp": 1015, "u10": 5, "v10": 0},
    ),
    "no header": (
        "1709622000000,276.65\n1709625600000,277.15\n",
        {"columns": {"t2m": "2"}, "units": {"t2m": "K"}},
        {"time": "2024-03-05T07:00", "t2m": 3.5},
    ),
    "local and universal time": (
        "time_local,time_utc,temp_c\n2024-03-05 08:00,2024-03-05 07:00,3.5\n",
        {},
        {"time": "2024-03-05T07:00", "t2m": 3.5},
    ),
    "coded tenths": (
        '"STATION","DATE","TMP","DEW"\n"722190","2024-03-05T07:00:00","+0023,1","-0011,5"\n',
        UTC,
        {"time": "2024-03-05T07:00", "t2m": 2.3, "d2m": -1.1},
    ),
    "a header cell on two lines": (
        'time,"Temperature\n(°F)",dwpc\n2024-03-05T07:00Z,41,1\n',
        {},
        {"time": "2024-03-05T07:00", "t2m": 5, "d2m": 1},
    ),
    "unnamed index": (",t2m\n2024-03-05 08:00:00+01:00,3.5\n", {}, {"time": "2024-03-05T07:00", "t2m": 3.5}),
    "german": (
        "Datum;Uhrzeit;Außentemperatur [°C];Innentemperatur [°C];Luftdruck [hPa]\n25.03.24;07:00;−3,5;21,0;1.013,2\n"
        "26.03.24;07:10;−3,5;21,0;1.013,2\n",
        BERLIN,
        {"time": "2024-03-25T06:00", "t2m": -3.5, "sp": 1013.2},
    ),
    "a unit and a zone for each row": (
        "time,zone,tz,temperature,unit\n2024-03-05 08:00,3,Europe/Berlin,41,°F\n2024-03-05 08:00,3,UTC,5,°C\n",
        {},
        {"time": "2024-03-05T07:00", "t2m": 5},
    ),
    "a zone's abbreviation in the cell": (
        "time,t2m\n2024-03-05 2:00 AM EST,3.5\n",
        {},
        {"time": "2024-03-05T07:00", "t2m": 3.5},
    ),
    "a time of day under an unknown name": (
        "Date,HrMn,t2m\n" + "".join(f"2024-03-05,{hour}30,3.5\n" for hour in range(7, 12)),
        UTC,
        {"time": "2024-03-05T07:30", "t2m": 3.5},
    ),
    "aligned with the half of the day": (
        "                       Temp    Hi\n    Date     Time       Out  Temp\n"
        "03/25/24     1:00 PM    3.5   4.0\n03/25/24    11:00 PM    3.0   4.0\n",
        UTC | CELSIUS,
        {"time": "2024-03-25T13:00", "t2m": 3.5},
    ),
    "one row under dated titles": (
        "Exported: 2024-03-05 08:00\nStart: 2024-03-05 07:00\nEnd: 2024-03-05 07:00\ntime,t2m\n2024-03-05 07:00,3.5",
        UTC,
        {"time": "2024-03-05T07:00", "t2m": 3.5},
    ),
    "single letters": (
        "Y,M,D,H,TEM,RHU\n" + "".join(f"2024,3,5,{hour},3.5,100\n" for hour in range(7, 12)),
        UTC,
        {"time": "2024-03-05T07:00", "t2m": 3.5, "d2m": 3.5},
    ),
    "chinese": (
        "序号,记录时间,室内温度(℃),室外温度(℃),相对湿度(%)\n1,2024年3月5日 15时,21,3.5,100\n".encode("gbk"),
        {"tz": "+08:00"},
        {"time": "2024-03-05T07:00", "t2m": 3.5, "d2m": 3.5},
    ),
    "two entities of one device": (
        "entity_id,state,last_changed\nsensor.temp_and_humidity_7_humidity,100,2024-03-05T07:00:00Z\n"
        "sensor.garden_battery,80,2024-03-05T06:00:00Z\nsensor.temp_and_humidity_7_temperature,3.5,2024-03-05T07:00:00Z\n",
        CELSIUS,
        {"time": "2024-03-05T07:00", "t2m": 3.5, "d2m": 3.5},
    ),
    "a small table first and a daily one after": (
        "time,temperature_2m (°F)\n2024-03-05T07:15,99\n\ntime,rain (mm),temperature_2m (°C)\n"
        + "".join(f"2024-03-05T{hour:02}:00,0,3.5\n" for hour in range(12))
        + "\ntime,rain_sum (mm),temperature_2m_max (°C)\n2024-03-05,0,9\n",
        UTC,
        {"time": "2024-03-05T00:00", "t2m": 3.5, "tp": 0},
    ),
}


@pytest.mark.parametrize(("content", "answers", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_first_row_is_read_with_nothing_else(content, answers, expected):
    readings = read(content, **answers)
    first = {variable: column[0] for variable, column in readings.columns.items()}
    assert np.datetime64(int(readings.seconds[0]), "s") == np.datetime64(expected["time"])
    assert first == pytest.approx({name: value for name, value in expected.items() if name != "time"}, abs=0.01)
    assert len(set(readings.seconds)) == len(readings.seconds)


NOW = "2024-03-05T07:00Z"
REFUSALS = {
    "no zone": ("time,t2m\n2024-03-05 07:00,3.5\n", "--tz"),
    "a zone in some rows": (f"time,t2m\n{NOW},3.5\n2024-03-05 08:00,3.5\n", "line 3 carries no zone"),
    "a zone with a summer name": ("Time (GMT/BST),t2m\n2024-07-05 07:00,3.5\n", "no zone"),
    "an offset without its sign": ("Time GMT 04:00,t2m\n2024-07-05 07:00,3.5\n", "no zone"),
    "no unit": (f"time,temp\n{NOW},21.4\n", "--unit t2m=degC"),
    "kelvin as celsius": (f"time,t2m\n{NOW},276.6\n", "cannot be in °C.*--unit"),
    "two temperatures": (f"time,Temp 1 (°C),Temp 2 (°C)\n{NOW},3,4\n", "'Temp 1.*'Temp 2.*--column t2m="),
    "only the soil": (f"time,Soil temperature (°C)\n{NOW},3\n", "--column t2m="),
    "only extremes": (f"time,Max temp (°C),temp_min (°C)\n{NOW},3,2\n", "--column t2m="),
    "two times": (f"start time,end time,t2m\n{NOW},2024-03-05T08:00Z,3\n", "--column time="),
    "no date": ("Time,Temperature (°C)\n07:00,3\n08:00,4\n", "no column holds a date"),
    "dates alone": ("date,t2m\n2024-03-05,3\n2024-03-06,4\n", "hourly data is needed"),
    "one row a day": ("time,t2m\n" + "".join(f"2024-03-0{day}T09:00Z,3\n" for day in range(1, 6)), "hourly data"),
    "two stations": (f"site,time,t2m\na,{NOW},3\nb,{NOW},4\n", "2 stations.*--station"),
    "two places": (f"time,lat,lon,t2m\n{NOW},50,7,3\n{NOW},51,7,4\n", "several places"),
    "unnamed series": (
        "time,what,t2m\n" + "".join(f"2024-03-05T0{hour}:00Z,{n},{n}\n" for hour in range(5) for n in (1, 2)),
        "--column station=",
    ),
    "decimal commas between commas": (f"time,t2m\n{NOW},21,4\n", "more cells.*line 2"),
    "a word before a number": (f"time,t2m\n{NOW},about 3\n", "not a number on line 2"),
    "a minus behind": (f"time,t2m\n{NOW},3.5-\n", "not a number on line 2"),
    "no such day": (f"time,t2m\n{NOW},3\n2024-02-30T07:00Z,3\n", "cannot be read on line 3"),
    "only marks": (f"time,t2m\n{NOW},-9999\n", "no temperature"),
    "all in the future": ("time,t2m\n2150-03-05T07:00Z,3\n", "future"),
    "guidance": (f"known_at,valid,model,t2m\n{NOW},{NOW},gfs,3\n", "--guidance"),
    "a stray quote": (f'time,t2m\n{NOW},"3\n{NOW},4\n', "quotation mark"),
    "empty": ("", "no rows"),
    "a header alone": ("time,t2m\n", "no rows"),
    "a web page": ("<html><body>Error 404</body></html>", "a web page"),
    "noise": (np.random.default_rng(0).bytes(5000), "."),
    "half a gzip": (gzip.compress(f"time,t2m\n{NOW},3\n".encode())[:-10], "cut short"),
    "a header past the limit": ("words\n" * 1000 + f"time,t2m\n{NOW},3\n", "first 1,000 lines"),
    "too wide": ("time" + ",x" * 1001 + f"\n{NOW}" + ",1" * 1001, "limit of 1000 columns"),
}


@pytest.mark.parametrize(("content", "message"), REFUSALS.values(), ids=REFUSALS)
def test_doubt_is_refused_with_the_way_out(content, message):
    with pytest.raises(TempcastError, match=message):
        read(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end(encoding, line_end):
    content = f"time\tTempérature (°F){line_end}" + f"{NOW}\t41{line_end}" * 60
    assert read(content.encode(encoding)).columns["t2m"] == pytest.approx([5] * 60)


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("Fecha;Temperatura (ºF);Presión;Dirección", "cp1252"),
        ("Data;Temperatura (°F);Precipitação", "cp1252"),
        ("# exported\n" * 30 + "time;Temp (°F)", "cp1252"),
        ("# exported\n" * 30 + "时间;温度(℉)", "utf-8"),
        ("时间;温度(°F)", "gbk"),
    ],
)
def test_a_header_of_few_words_is_read_above_many_numbers(head, encoding):
    row = f"{NOW};41" + ";0" * (head.count(";") - 1)
    assert read("\n".join([head, *[row] * 60]).encode(encoding)).columns["t2m"] == pytest.approx([5] * 60)


@pytest.mark.parametrize("spell", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    "names",
    [
        "HourlyWetBulbTemperature,HourlyDryBulbTemperature,HourlyDewPointTemperature,HourlyStationPressure",
        "IndoorTemp,OutdoorTemp,OutdoorDewPoint,SurfacePressure",
        "MaxAirTemperature,MeanAirTemperature,DewPointTemp,StationPressure",
    ],
)
def test_names_that_are_run_together_read_the_same_in_any_letter_case(names, spell):
    readings = read(f"time,{spell(names)}\n{NOW},9,5,2,990\n", units={"t2m": "degC", "sp": "hPa"})
    assert {variable: column[0] for variable, column in readings.columns.items()} == {"t2m": 5, "d2m": 2, "sp": 990}


def test_the_unit_may_change_between_cells():
    assert read(f"time,temp\n{NOW},41 °F\n2024-03-05T08:00Z,6°C\n").columns["t2m"] == pytest.approx([5, 6])


def test_a_typed_unit_cannot_contradict_the_file():
    with pytest.raises(TempcastError, match="says °C, but --unit says °F"):
        read(f"time,temp (°C)\n{NOW},5\n", units={"t2m": "degF"})


def test_marks_for_missing_values_are_gaps_but_real_weather_is_not():
    readings = read(f"time,temp_f,pressure (hPa)\n{NOW},99.9,999.9\n2024-03-05T08:00Z,-99.9,9999\n")
    assert readings.columns["t2m"] == pytest.approx([37.72, np.nan], abs=0.01, nan_ok=True)
    assert readings.columns["sp"] == pytest.approx([999.9, np.nan], nan_ok=True)


def test_a_doubtful_side_column_is_left_out_with_a_note():
    readings = read(f"time,t2m,sp,Wind speed\n{NOW},3,101325,4\n")
    assert list(readings.columns) == ["t2m"]
    assert "--unit sp=" in readings.understood.notes[0]
    assert "--unit wind=" in readings.understood.notes[1]


def test_a_column_can_be_left_out():
    assert list(read(f"time,t2m,sp\n{NOW},3,1000\n", columns={"sp": "none"}).columns) == ["t2m"]


def test_forecasts_that_fill_a_stations_gaps_are_not_readings():
    content = f"time,temp,temp_source\n{NOW},3,metar\n2024-03-05T08:00Z,4,dwd_mosmix\n"
    assert read(content, **CELSIUS).columns["t2m"] == pytest.approx([3, np.nan], nan_ok=True)


def test_joined_exports_keep_all_rows_and_account_for_the_rest():
    understood = read(f"time,t2m\n{NOW},3\ntime,t2m\n2024-03-05T08:00Z,4\n2024-03-05T09:00Z,\nTotal,7\n").understood
    assert (understood.kept, understood.dropped) == (2, {"without a time": 2, "without a reading": 1})


@pytest.mark.parametrize(("first", "second"), [(1, 5), (5, 1), (400, 900)])
def test_each_header_of_a_joined_export_governs_its_own_rows(first, second):
    stamps = times("2024-03-05", first + second, format="%Y-%m-%d %H:%M")
    content = 'Title: east\n"Date Time, GMT-05:00",T (°C)\n' + "".join(f"{stamp},3\n" for stamp in stamps[:first])
    content += 'Title: east\n"Date Time, GMT-04:00",T (°F)\n' + "".join(f"{stamp},41\n" for stamp in stamps[first:])
    early, late = read_all(content)
    assert (early.columns["t2m"].tolist(), late.columns["t2m"].tolist()) == ([3] * first, [5] * second)
    assert (early.seconds[0], late.seconds[0]) == (1709614800, 1709614800 + 3600 * (first - 1))
    assert not early.understood.dropped and not early.understood.notes


def test_a_second_header_may_differ_only_in_its_row_of_units():
    early, late = read_all(f"time,temp\n,°F\n{NOW},41\ntime,temp\n,°C\n2024-03-05T08:00Z,6\n")
    assert (early.columns["t2m"].tolist(), late.columns["t2m"].tolist()) == ([5], [6])


def test_a_table_of_other_columns_is_not_passed_over_in_silence():
    later = "".join(f"{stamp},41\n" for stamp in times("2024-03-06", 5))
    assert "above the header on line 3" in read(f"time,T (°C),rh\n{NOW},3,80\ntime,T (°F)\n{later}").understood.notes[0]
    assert "starts on line 7" in read(f"time,T (°F)\n{later}time,Soil T (°C)\n{NOW},3\n").understood.notes[0]


def test_a_line_that_the_logger_is_still_writing_is_not_read():
    assert read(f"time,t2m,sp\n{NOW},21.4,1000\n2024-03-05T08:00Z,2").columns["t2m"].tolist() == [21.4]


def test_one_garbled_row_in_many_is_reported_and_left_out():
    rows = [f"{stamp},5.0" for stamp in times("2024-03-05", 300)]
    rows[100], rows[200] = rows[100] + "x1", "2024-0" + rows[200]
    readings = read("\n".join(["time,t2m", *rows]))
    assert np.isfinite(readings.columns["t2m"]).sum() == 298
    assert "line 202" in readings.understood.notes[0]
    assert "line 102" in readings.understood.notes[1]


@pytest.mark.filterwarnings("error")
def test_a_mark_and_a_footer_far_down_a_long_file():
    readings = read("time,t2m\n" + f"{NOW},3.5\n" * 600_000 + f"{NOW},M\nTotal,7\n")
    assert (readings.understood.kept, set(readings.seconds)) == (600_000, {1709622000})
    assert np.nansum(readings.columns["t2m"]) == 3.5 * 600_000


def test_a_workbook_with_notes_and_a_date_beside_a_time(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes from 2024", "none"])
    for name, degrees in (("east", 3.5), ("west", 4.5)):
        sheet = book.create_sheet(name)
        sheet.append(["Date", "Time", "Temp\n(°C)"])
        sheet.append([datetime(2024, 3, 5), time(7, 30), degrees])
    book.save(tmp_path / "book.xlsx")
    content = (tmp_path / "book.xlsx").read_bytes()
    with pytest.raises(TempcastError, match=r"--sheet: east, west\."):
        read(content, **UTC)
    readings = read(content, sheet="west", **UTC)
    assert (readings.seconds.tolist(), readings.columns["t2m"].tolist()) == ([1709623800], [4.5])


def test_a_stray_cell_in_an_open_document_is_refused_before_it_is_loaded(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    gap = '<table:table-row table:number-rows-repeated="999999"/>'
    far = f'<table:table-row><table:table-cell table:number-columns-repeated="90"/>{cell}</table:table-row>'
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("content.xml", f'<table:table table:name="a">{gap}{far}</table:table>')
    with pytest.raises(TempcastError, match="1,000,000 rows and 91 columns"):
        read((tmp_path / "a.ods").read_bytes())


@pytest.mark.parametrize("packing", ["plain", "gzip", "zip"])
def test_the_size_limit_counts_unpacked_bytes(packing, tmp_path, monkeypatch):
    content = ("time,t2m\n" + f"{NOW},3\n" * 60_000).encode()
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("readings.csv", content)
        archive.writestr("about.txt", "Station opened in 1950")
    packed = {"plain": content, "gzip": gzip.compress(content), "zip": (tmp_path / "a.zip").read_bytes()}[packing]
    assert read(packed).understood.kept == 60_000
    monkeypatch.setattr(text, "MOST_MB", 1)
    with pytest.raises(TempcastError, match="limit of 1 MB"):
        read(packed)
