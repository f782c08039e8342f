"""What people call their time zone, beyond the cities in IANA's own names.

A name that spans several zones (USA, Australia) or fits several places (Portland, Georgia) is left
out, so that the person is asked again.
"""

NAMES_BY_ZONE = {
    "UTC": "utc, gmt, z, zulu, universal, coordinated universal, greenwich mean, etc/utc",
    "America/Los_Angeles": """pt, pst, pdt, pacific, west coast, california, la, sf, bay area,
        san francisco, seattle, san diego, silicon valley, palo alto, mountain view, oakland,
        sacramento, las vegas, vegas, nevada, oregon, washington state, portland oregon""",
    "America/Denver": "mt, mst, mdt, mountain, colorado, utah, salt lake city, boulder, new mexico",
    "America/Phoenix": "arizona, tucson",
    "America/Chicago": """ct, cst, cdt, central, texas, austin, dallas, houston, san antonio,
        illinois, minneapolis, minnesota, wisconsin, milwaukee, nashville, new orleans, st louis,
        kansas city""",
    "America/New_York": """et, est, edt, eastern, east coast, ny, nyc, new york city, brooklyn,
        boston, dc, washington dc, miami, atlanta, philadelphia, pittsburgh, baltimore, orlando,
        charlotte, raleigh, new jersey, massachusetts, virginia, north carolina, ohio,
        pennsylvania""",
    "America/Anchorage": "akst, akdt, alaska",
    "Pacific/Honolulu": "hst, hawaii",
    "America/Halifax": "adt, atlantic, nova scotia",
    "America/St_Johns": "newfoundland",
    "America/Toronto": "ottawa, montreal, ontario, quebec",
    "America/Edmonton": "calgary, alberta",
    "America/Vancouver": "british columbia",
    "America/Mexico_City": "cdmx, guadalajara",
    "America/Sao_Paulo": "brt, rio, rio de janeiro, brasilia",
    "America/Argentina/Buenos_Aires": "argentina, buenos aires",
    "America/Santiago": "chile",
    "America/Guayaquil": "ecuador, quito",
    "Europe/London": """bst, british summer, uk, gb, united kingdom, britain, great britain,
        british, england, scotland, wales, manchester, edinburgh, glasgow, bristol, leeds""",
    "Europe/Dublin": "irish, cork",
    "Europe/Lisbon": "portugal, porto, western european",
    "Europe/Berlin": """cet, cest, central european, central european summer, central europe,
        germany, german, deutschland, munich, munchen, hamburg, frankfurt, cologne, koln,
        stuttgart, dusseldorf""",
    "Europe/Paris": "french, lyon, marseille",
    "Europe/Madrid": "spain, barcelona, seville",
    "Europe/Rome": "italian, milan, turin, naples",
    "Europe/Amsterdam": "dutch, holland, rotterdam, hague, utrecht",
    "Europe/Zurich": "swiss, geneva, bern, basel",
    "Europe/Vienna": "wien",
    "Europe/Prague": "czechia, brno",
    "Europe/Warsaw": "krakow, wroclaw",
    "Europe/Stockholm": "gothenburg",
    "Europe/Athens": "eet, eest, eastern european",
    "Europe/Kyiv": "ukraine, kiev, lviv",
    "Europe/Istanbul": "turkiye, ankara",
    "Europe/Moscow": "msk",
    "Asia/Jerusalem": "tel aviv",
    "Asia/Dubai": "uae, abu dhabi",
    "Asia/Karachi": "pkt, lahore, islamabad",
    "Asia/Kolkata": """ist, indian, calcutta, delhi, new delhi, mumbai, bombay, bangalore,
        bengaluru, chennai, hyderabad, pune, gurgaon, noida, ahmedabad""",
    "Asia/Ho_Chi_Minh": "hanoi, saigon, ho chi minh city",
    "Asia/Jakarta": "wib",
    "Asia/Makassar": "bali",
    "Asia/Singapore": "sgt",
    "Asia/Kuala_Lumpur": "malaysia",
    "Asia/Manila": "pht, philippine",
    "Asia/Hong_Kong": "hkt, hk",
    "Asia/Shanghai": "china, beijing, shenzhen, guangzhou, hangzhou, chengdu",
    "Asia/Seoul": "kst, korea, south korea",
    "Asia/Tokyo": "jst, osaka, kyoto",
    "Australia/Sydney": "aest, aedt, aet, australian eastern, canberra, new south wales",
    "Australia/Adelaide": "acst, acdt",
    "Australia/Perth": "awst",
    "Pacific/Auckland": "nzst, nzdt, nzt, nz, new zealand, wellington, christchurch",
    "Africa/Johannesburg": "sast, cape town, pretoria",
    "Africa/Lagos": "abuja",
}

AMBIGUOUS = frozenset(
    {"georgia", "jersey", "cordoba", "san juan", "vincennes", "petersburg", "monticello"}
    | {"center", "wake", "easter", "christmas", "reunion", "midway", "oral", "troll", "resolute"}
)

# IANA's fixed-offset zones come only in whole hours. Each zone here has one of the other offsets
# all year.
ZONE_BY_ODD_OFFSET = {
    "+3:30": "Asia/Tehran",
    "+4:30": "Asia/Kabul",
    "+5:30": "Asia/Kolkata",
    "+5:45": "Asia/Kathmandu",
    "+6:30": "Asia/Yangon",
    "+9:30": "Australia/Darwin",
    "-9:30": "Pacific/Marquesas",
}
