"""Tables as people save them. One reader serves every layout, guided by the known column names in `names`."""
