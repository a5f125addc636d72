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
    "provisional": ("provisional", None),
    "knownat": ("known_at", None),
    "model": ("model", None),
    "cloud(cover)?": ("cloud", "%"),
    "metar": ("metar", None),
    r"temp\w*source": ("source", None),
    "lat(itude)?y?": ("latitude", None),
    "lon(gitude)?x?": ("longitude", None),
    "year|yyyy|yy|yr|jahr|jaar|annee|ano|anno": ("year", None),
    "month|mo|mon|mm|monat|maand|mois|mes|mese": ("month", None),
    "day|dy|dd|tag|dag|jour|dia|giorno|doy|dayofyear": ("day", None),
    "hour|hr|hh|hhmm|stunde|uur|heure|hora|ora": ("hour", None),
    "minute|min|mi|mn": ("minute", None),
    "(station|stations|stn|site|sensor|device|logger|entity|climate|location|estacao|estacion|city)"
    "(id|name|abbr|code|no|nr|number)?|wmo(id)?|icao|numposte|serial(number)?|id": ("station", None),
    # Iowa Environmental Mesonet
    "te?mpf": ("t2m", "degF"),
    "te?mpc": ("t2m", "degC"),
    "dwpf": ("d2m", "degF"),
    "dwpc": ("d2m", "degC"),
    "sknt": ("wind", "knot"),
    "p01i": ("tp", "inch/h"),
    "p01m": ("tp", "mm/h"),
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
    r"|dt|epoch|unix|yyyymmdd\w*|aaaammjjhh|last (changed|updated)|created at|(measured|observed|recorded) at",
    "d2m": r"dew ?(point|pt)?|t ?dew|td|dwpt|dp|dewp|taupunkt\w*|dauwpunt\w*|orvalho|rocio|rosee|rugiada",
    "humidity": r"(rel ?)?hum(idity|idite|idade|edad|i)?|rh|rhum|relh|umid(ade|ita)|\w*feucht\w*|\w*vochtigheid",
    "direction": r"(wind ?)?dir(ection|ecao|eccion)?|wd|wdir|drct|windrich?t[ui]ng",
    "wind": r"wind ?(speed|spd)?|ws|wv|wspd|windgeschwindigkeit|windsnelheid|velocida(de|d)|vitesse",
    "sp": r"pressure|press(ao|ion|ione)?|pres|baro(meter)?|bp|p|ps|(lu[fc]h?t)?druc?k",
    "tp": r"rain(fall)?|precip\w*|prcp|niederschlag\w*|neerslag|regen|pluie|lluvia|chuva|pioggia",
    "t2m": r"(air|luft|lucht|aussen|out)?temp(eratu\w+)?|tmp|t|t ?air|ta|air tc?|atmp"
    r"|dry ?bulb|celsius|fahrenheit|температура|温度|气温|気温",
}

# Words that are found run together. Where one starts with another, the longer comes first.
PARTS = (
    r"hourly|daily|monthly|average|mean|max(?:imum)?|min(?:imum)?|(?:out|in)(?:side|door)?|air|soil|station|surface"
    r"|sea|level|dry|wet|bulb|dew|point|temp(?:erature)?|rel(?:ative)?|hum(?:idity)?|pressure|change|tendency"
    r"|wind|gust|chill|speed|dir(?:ection)?|precip(?:itation)?|rain|rate"
)

# Words that settle which of several columns is meant.
PREFERRED = {
    "t2m": r"out(side|door)?\w*|air\w*|t ?air|2 ?m|dry ?bulb|bulbo seco|aussen\w*|luft\w*|buiten|exterieure?|exterior",
    "sp": r"station|stn|surface|abs(olute)?|estacao|qfe",
    "wind": r"speed|spd|windspeed|10 ?m",
    "tp": r"precip\w*",
}
PREFERRED["d2m"] = PREFERRED["humidity"] = PREFERRED["t2m"]

# Words that make a column something else than the plain reading: for any role, and then for each.
OTHER = (
    r"max\w*|min(im\w+)?|hi|high\w*|low\w*|peak|std|sd|stdev|daily|weekly|monthly|yearly|annual|normal|departure"
    r"|flag|qc|quality|source|status|alarm|unit|change|tendency|trend|diff|delta|anomaly|forecast|previous|backup"
    r"|in(door|side)\w*|^in|in (temp|hum|dew)|innen\w*|binnen|interi\w+|internal|room|soil|boden\w*|sol|suelo|solo"
)
OTHER_FOR = {
    "time": r"zone|sunrise|sunset|duration|equipment",
    "t2m": r"feels?|apparent|chill|heat|index|wet\w*|globe|water|sea|ground|grass|surface|skin|road|leaf|dew|pot\w*"
    r"|virtual|panel|ptemp|p temp|cpu|batt\w*|board|set ?point|target|\d+ ?(cm|hpa)|\d\d+ ?(m|meters)|umido|humide",
    "humidity": r"specific|abs\w*|ratio",
    "sp": r"sea|msl|slp|qnh|qff|rel(ative)?|altimeter|vapou?r|deficit|zeeniveau|meer\w*|mar|mer",
    "wind": r"gusts?|chill|run|samp|tx|rajada|racha|rafale|boe|u|v|([2-9]\d|\d{3}) ?(m|meters)",
    "direction": r"gusts?|radiation|([2-9]\d|\d{3}) ?(m|meters)",
    "tp": r"rate|intensity|event|accum\w*|cumul\w*|today|day|24 ?h\w*|probability|duration|hours|type|snow\w*|storm",
}

HOURLY_RAIN = r"hourly|horari[ao]|(last|past|1) ?h(ou)?r?"  # an hour's total, however often it is read
UNMEASURED_RAIN = r"p01[im]"  # airports without a gauge report zero
MODEL_OUTPUT = r"forecast|mosmix"  # in a column that names the source of each value

# Marks in the lines above a header that show a reanalysis: its description and its credit.
REANALYSES = {
    "utc_offset_seconds": ("an Open-Meteo download", "Open-Meteo.com (CC BY 4.0)"),
    "nasa/power": ("a NASA POWER download", "NASA Langley Research Center, POWER project"),
}
