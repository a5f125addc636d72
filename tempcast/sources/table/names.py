"""The column names that tempcast knows. To teach it another logger or language, add words here.

Patterns are matched against a label's words: lower case, without accents, brackets or the unit.
"""

TIME_ROLES = ("time", "date", "year", "month", "day", "hour", "minute")
GUIDANCE_ROLES = ("known_at", "valid", "model", "cloud")
MEASURED_ROLES = ("t2m", "d2m", "humidity", "sp", "u10", "v10", "wind", "direction", "tp")
ROLES = (*TIME_ROLES, "station", *MEASURED_ROLES, *GUIDANCE_ROLES)

# Whole names, without their spaces: the role, and the unit where the name's publisher fixes one.
CODES: dict[str, tuple[str, str | None]] = {
    "t2m": ("t2m", "degC"),
    "d2m": ("d2m", "degC"),
    "sp": ("sp", "hPa"),
    "u10": ("u10", "m/s"),
    "v10": ("v10", "m/s"),
    "tp": ("tp", "mm"),
    "timezone|tz|tzname|utcoffset|offset|zeitzone|aikavyohyke|时区": ("zone", None),
    "name|place|address|resolvedaddress": ("place", None),
    "usunits": ("unit system", None),
    "(temp|temperature)?(units?|uom)|unitofmeasure(ment)?|einheit|unite|unidad|单位|単位": ("unit", None),
    "provisional": ("provisional", None),
    "knownat": ("known_at", None),
    "model": ("model", None),
    "cloud(cover)?": ("cloud", "%"),
    "metar": ("metar", None),
    r"temp\w*source": ("source", None),
    "lat(itude)?y?": ("latitude", None),
    "lon(gitude)?x?": ("longitude", None),
    "year|y|yyyy|yy|yr|jahr|jaar|annee|ano|anno|vuosi|年": ("year", None),
    "month|m|mo|mon|mm|monat|maand|mois|mes|mese|kk|kuukausi|月": ("month", None),
    "day|d|dy|dd|tag|dag|jour|dia|giorno|paiva|pv|日|doy|dayofyear": ("day", None),
    "hour|hr|hh|hhmm|stunde|uur|heure|hora|ora|[时時]|时次": ("hour", None),
    "minute|min|mi|mn|分": ("minute", None),
    "(station|stations|stn|site|sensor|device|logger|entity|climate|location|estacao|estacion|city)"
    "(id|name|abbr|code|no|nr|number)?|wmo(id)?|icao|numposte|stationidc|区站号|serial(number)?|id": ("station", None),
    # Iowa Environmental Mesonet
    "te?mpf": ("t2m", "degF"),
    "te?mpc": ("t2m", "degC"),
    "dwpf": ("d2m", "degF"),
    "dwpc": ("d2m", "degC"),
    "sknt": ("wind", "knot"),
    "p01i": ("tp", "inch/h"),
    "p01m": ("tp", "mm/h"),
    # Weather Underground's protocol
    "windspeedmph": ("wind", "mph"),
    "dewptf": ("d2m", "degF"),
    # China Meteorological Administration
    "tem": ("t2m", "degC"),
    "rhu": ("humidity", None),
    "prs": ("sp", "hPa"),
    # Deutscher Wetterdienst
    "tttu|tt10": ("t2m", "degC"),
    "td10": ("d2m", "degC"),
    "rftu|rf10": ("humidity", None),
    "pp10": ("sp", "hPa"),
    # MeteoSwiss
    "tre200[sh]0": ("t2m", "degC"),
    "tde200[sh]0": ("d2m", "degC"),
    "ure200[sh]0": ("humidity", None),
    "presta[sh]0": ("sp", "hPa"),
    "fkl010[zh]0": ("wind", "m/s"),
    "dkl010[zh]0": ("direction", None),
    "rre150[zh]0": ("tp", "mm"),
}

# Words anywhere in a label. The first role that matches is the column's.
WORDS = {
    "time": r"(date ?)?time ?(stamp)?|date|datum|data|fecha|zeit(stempel|punkt)?|uhrzeit|tijd|tid|horodatage|valid"
    r"|dt|epoch|unix|yyyymmdd\w*|aaaammjjhh|last (changed|updated)|created at|(measured|observed|recorded) at"
    r"|(date|time)(utc|gmt)|\w*(时间|時間|時刻|日期|日時|日付)",
    "d2m": r"dew ?(point|pt)?|t ?dew|td|dwpt|dp|dewp|taupunkt\w*|dauwpunt\w*|orvalho|rocio|rosee|rugiada|\w*露点\w*",
    "humidity": r"(rel ?)?hum(idity|idite|idade|edad|i)?|rh|rhum|relh|umid(ade|ita)|\w*feucht\w*|\w*vochtigheid"
    r"|\w*湿度",
    "direction": r"(wind ?)?dir(ection|ecao|eccion)?|wd|wdir|drct|windrich?t[ui]ng|\w*[风風]向",
    "wind": r"wind ?(speed|spd)?|ws|wv|wspd|windgeschwindigkeit|windsnelheid|velocida(de|d)|vitesse|^speed$"
    r"|\w*[风風]速",
    "sp": r"pressure|press(ao|ion|ione)?|pres|baro(meter)?|bp|p|ps|(lu[fc]h?t)?druc?k|\w*(气压|気圧)",
    "tp": r"rain(fall)?|precip\w*|prcp|niederschlag\w*|neerslag|regen|pluie|lluvia|chuva|pioggia|\w*(降水量?|雨量)",
    "t2m": r"(air|luft|lucht|aussen|out)?temp(eratu\w+)?|tmp|t|t ?air|ta|air tc?|atmp"
    r"|dry ?bulb|celsius|fahrenheit|(ilman )?lampotila|температура|\w*(温度|气温|気温)",
}

# Words that are found run together. Where one starts with another, the longer comes first.
PARTS = (
    r"hourly|daily|monthly|average|mean|max(?:imum)?|min(?:imum)?|(?:out|in)(?:side|door)?|air|soil|station|surface"
    r"|sea|level|dry|wet|bulb|dew|point|temp(?:erature)?|rel(?:ative)?|hum(?:idity)?|pressure|change|tendency"
    r"|wind|gust|chill|speed|dir(?:ection)?|precip(?:itation)?|rain|rate"
)

# Words that settle which of several columns is meant.
PREFERRED = {
    "t2m": r"out(side|door)?\w*|air\w*|t ?air|2 ?m|dry ?bulb|bulbo seco|aussen\w*|luft\w*|buiten|exterieure?|exterior"
    r"|\w*(室外|屋外|空气|气温|気温)\w*",
    "sp": r"station|stn|surface|abs(olute)?|estacao|qfe|^pressure$|現地\w*|本站\w*",
    "wind": r"speed|spd|windspeed|10 ?m",
    "tp": r"precip\w*",
}
PREFERRED["d2m"] = PREFERRED["humidity"] = PREFERRED["t2m"]

# Words that make a column something else than the plain reading: for any role, and then for each.
OTHER = (
    r"max\w*|min(im\w+)?|hi|high\w*|low\w*|peak|std|sd|stdev|daily|weekly|monthly|yearly|annual|normal|departure"
    r"|flag|qc|quality|source|status|alarm|unit|change|tendency|trend|diff|delta|anomaly|forecast|previous|backup"
    r"|in(door|side)\w*|^in|in (temp|hum|dew)|innen\w*|binnen|interi\w+|internal|room|soil|boden\w*|sol|suelo|solo"
    r"|extra|\w*(最高|最低|最大|室内|土壤|地面|地表|体感|海面|海平面|品質|均質|現象)\w*"
)
OTHER_FOR = {
    "time": r"zone|sunrise|sunset|duration|equipment",
    "t2m": r"feels?|apparent|chill|heat|index|wet\w*|globe|water|sea|ground|grass|surface|skin|road|leaf|dew|pot\w*"
    r"|virtual|panel|ptemp|p temp|cpu|batt\w*|board|set ?point|target|\d+ ?(cm|hpa)|\d\d+ ?(m|meters)|umido|humide",
    "humidity": r"specific|abs\w*|ratio",
    "sp": r"sea|msl|slp|qnh|qff|rel(ative)?|altimeter|vapou?r|deficit|zeeniveau|meer\w*|mar|mer",
    "wind": r"gusts?|chill|run|samp|tx|rajada|racha|rafale|boe|u|v|([2-9]\d|\d{3}) ?(m|meters)",
    "direction": r"gusts?|radiation|([2-9]\d|\d{3}) ?(m|meters)",
    "tp": r"rate|intensity|event|accum\w*|cumul\w*|today|day|24 ?h\w*|probability|duration|hours|type|snow\w*|storm"
    r"|week|month|year|tag|wochen?|monat|jahre?",
}

HOURLY_RAIN = r"hourly|horari[ao]|(last|past|1) ?h(ou)?r?"  # an hour's total, however often it is read
RAIN_RATE = r"rate|intensity"
UNMEASURED_RAIN = r"p01[im]"  # airports without a gauge report zero
MODEL_OUTPUT = r"forecast|mosmix"  # in a column that names the source of each value

# A table of states: its column of entities, that of their states, and a time that marks a change.
ENTITY, STATE, CHANGED = r"entity", "state", r"last (changed|updated)"

# WeeWX's three systems of units, by the number in its column usUnits.
UNIT_SYSTEMS = {
    "1": ("degF", "inHg", "mph", "inch"),
    "16": ("degC", "hPa", "km/h", "cm"),
    "17": ("degC", "hPa", "m/s", "mm"),
}

# Abbreviations of clocks. Those with several meanings, such as CST and IST, state nothing.
ZONES = {
    abbreviation: offset
    for offset, abbreviations in {
        "-10:00": "hst", "-09:00": "akst", "-08:00": "pst akdt", "-07:00": "mst pdt", "-06:00": "mdt",
        "-05:00": "est cdt", "-04:00": "edt", "-03:00": "brt", "+01:00": "cet mez bst", "+02:00": "cest mesz eet sast",
        "+03:00": "eest", "+08:00": "awst hkt", "+09:00": "jst kst", "+09:30": "acst", "+10:00": "aest",
        "+10:30": "acdt", "+11:00": "aedt", "+12:00": "nzst", "+13:00": "nzdt",
    }.items()
    for abbreviation in abbreviations.split()
}  # fmt: skip

# Marks in the lines above a header that show a reanalysis: its description and its credit.
REANALYSES = {
    "utc_offset_seconds": ("an Open-Meteo download", "Open-Meteo.com (CC BY 4.0)"),
    "nasa/power": ("a NASA POWER download", "NASA Langley Research Center, POWER project"),
}
