"""Home Assistant's integrations whose entities are known not to be what their device class suggests.

A name here also stands for its forks, such as onvif_hd for onvif. The cameras of an integration that is not here are
known by their model, their name or their camera entity.
"""

from functools import lru_cache

_INTEGRATIONS = {
    "camera": """aarlo agent_dvr amcrest android_ip_webcam arlo axis blink blueiris canary dahua doorbird doods
        ffmpeg_motion foscam frigate hikconnect hikvision imou_life logi_circle motioneye nest onvif reolink ring
        scrypted securityspy skybell synology_dsm tapo_control unifi_access uvc vivotek xiaomi_camera yi zoneminder""",
    "mostly_cameras": "eufy_security ezviz imou netatmo tapo tplink unifiprotect wyzeapi",
    "hub": "hubitat smartthings",
    "car": """audiconnect bmw_connected_drive bmw_cardata cardata cupra easee evcc fordpass goecharger jlrincontrol keba
        kia_uvo leafspy lucidmotors mazda mbapi2020 mercedesme myskoda nissan ohme onstar2mqtt openevse peblar polestar
        porscheconnect psacc renault rivian saic seatconnect skoda skodaconnect smartcar smarthashtag starline
        stellantis_vehicles subaru tesla teslafi teslamate teslemetry tessie toyota traccar uconnect volkswagen
        volkswagencarnet volvo volvooncall wallbox zaptec zeekr""",
    "pet": """birdbuddy catlink fressnapf_tracker litterrobot omlet onlycat petkit petlibro petsafe surepetcare sureha
        tractive tryfi weenect whistle""",
    "aggregate": """area_occupancy auto_areas bayesian derivative filter group history_stats integration magic_areas
        min_max presence_simulation proximity random statistics threshold tod trend utility_meter wasp_in_a_box""",
    "template": "template",
    "gadget": """asuswrt bluetooth_le_tracker browser_mod fritz fully_kiosk hass_agent ibeacon iphonedetect
        keenetic_ndms2 luci mikrotik netgear nmap_tracker omada opnsense pfsense ping private_ble_device system_bridge
        tile tplink_omada unifi wallpanel""",
    "phone": "composite geofency google_maps gpslogger icloud icloud3 life360 locative mobile_app owntracks",
    "room_name": "bermuda espresense format_ble_tracker mqtt_room",
    "mains": """alphaess apcupsd dsmr enphase_envoy envoy fronius forecast_solar goodwe growatt huawei_solar kostal nut
        octopus_energy p1_monitor powerwall pvoutput rainforest sma solaredge solarlog solarman solax solcast_solar
        sonnenbatterie sungrow tibber victron youless""",
    "weather": """ambient_station dwd_weather_warnings ecowitt hydrawise irm_kmi meteoalarm nina
        opensprinkler openweathermap rachio rainbird rainmachine ukraine_alarm velux weatherflow""",
    "machine": """adaptive_lighting bambu_lab better_thermostat dremel_3d_printer eq3btsmart flightradar24 harmony
        hassio husqvarna_automower landroid_cloud moonraker octoprint plaato prusalink smarttub
        tado tankerkoenig versatile_thermostat""",
    "bed": "eight_sleep sleepiq withings",
    "radar": "ld2410_ble",
    "television": """androidtv apple_tv braviatv firetv kodi lg_netcast panasonic_viera philips_js roku samsungtv
        vizio webostv""",
}
_SORT_OF = {name: sort for sort, names in _INTEGRATIONS.items() for name in names.split()}
_OWN_INTEGRATIONS = ("nest_protect", "ring_alarm", "ring_mqtt")
"""Named like forks of a camera's integration, but with alarms and sensors of their own."""


@lru_cache(maxsize=1024)
def sort_of(integration: str) -> str:
    """What an integration's devices are, as a key of the table above, or '' where nothing is known."""
    if integration in _OWN_INTEGRATIONS:
        return ""
    while integration and integration not in _SORT_OF:
        integration = integration.rpartition("_")[0]
    return _SORT_OF.get(integration, "")
