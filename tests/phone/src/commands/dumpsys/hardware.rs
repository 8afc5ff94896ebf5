//! The services that describe the hardware.

use crate::Display;
use crate::commands::Call;

pub(super) fn battery(call: &Call, _: &[&str]) -> String {
    let crate::Battery { level, charging, temperature, millivolts } = call.state.battery;
    let status = match (charging, level) {
        (true, 100) => 5,
        (true, _) => 2,
        (false, _) => 3,
    };
    format!(
        "Current Battery Service state:
  AC powered: {charging}
  USB powered: false
  Wireless powered: false
  Max charging current: 0
  Max charging voltage: 0
  Charge counter: {}
  status: {status}
  health: 2
  present: true
  level: {level}
  scale: 100
  voltage: {millivolts}
  temperature: {temperature}
  technology: Li-ion
",
        level * 45_000
    )
}

pub(super) fn power(call: &Call, _: &[&str]) -> String {
    let (battery, awake) = (&call.state.battery, call.state.ui.awake);
    let (wakefulness, display) = if awake { ("Awake", "ON") } else { ("Asleep", "OFF") };
    format!(
        "POWER MANAGER (dumpsys power)

Power Manager State:
  mDirty=0x0
  mWakefulness={wakefulness}
  mWakefulnessChanging=false
  mIsPowered={}
  mBatteryLevel={}
  mHoldingDisplaySuspendBlocker={awake}

Wake Locks: size=0

Display Power: state={display}
",
        battery.charging, battery.level
    )
}

fn port(panel: u64) -> u64 {
    panel & 0xff
}

pub(super) fn surface_flinger(call: &Call, args: &[&str]) -> String {
    let identified = args == ["--display-id"] && call.state.api >= 29;
    let lines = call.state.display.panels().iter().enumerate().map(|(index, &id)| {
        let mode = if id == Display::LIT && call.state.ui.awake { "On" } else { "Off" };
        match identified {
            true => format!(
                "Display {id} (HWC display {index}): port={} pnpId=SIM displayName=\"Panel {index}\"\n",
                port(id)
            ),
            false => format!("Display {id}\n    connectionType=Internal\n    powerMode={mode}\n"),
        }
    });
    lines.collect()
}

pub(super) fn display(call: &Call, _: &[&str]) -> String {
    let (state, display) = (&call.state, &call.state.display);
    let (mut viewports, mut devices, mut logical) = (Vec::new(), String::new(), Vec::new());
    for &id in display.panels() {
        let lit = id == Display::LIT;
        let (active, number, port, dpi) = (lit && state.ui.awake, u8::from(!lit), port(id), display.dpi());
        let power = if active { "ON" } else { "OFF" };
        let (panel_width, panel_height) = if lit { (display.width, display.height) } else { Display::DARK_SIZE };
        let ((width, height), rotation) = if lit { (state.size(), display.rotation) } else { (Display::DARK_SIZE, 0) };
        let unique = format!("local:{}", if state.api >= 29 { id } else { number.into() });
        viewports.push(format!(
            "DisplayViewport{{type=INTERNAL, valid=true, isActive={active}, displayId={number}, uniqueId='{unique}', \
             physicalPort={port}, orientation={rotation}, logicalFrame=Rect(0, 0 - {width}, {height}), \
             deviceWidth={width}, deviceHeight={height}}}"
        ));
        devices += &format!(
            "  DisplayDeviceInfo{{\"Built-in Screen\": uniqueId=\"{unique}\", {panel_width} x {panel_height}, modeId 1, \
             density {}, touch INTERNAL, rotation 0, type INTERNAL, address {{port={port}}}, state {power}, \
             FLAG_ROTATES_WITH_CONTENT, FLAG_SECURE}}\n    mUniqueId={unique}\n    mPhysicalDisplayId={id}\n    mState={power}\n",
            display.density
        );
        let info = |width: i32, height: i32, rotation: u8| {
            format!(
                "DisplayInfo{{\"Built-in Screen\", displayId {number}, FLAG_SECURE, real {width} x {height}, \
                 rotation {rotation}, state {power}, type INTERNAL, uniqueId \"{unique}\", app {width} x {height}, \
                 density {dpi} ({dpi}.0 x {dpi}.0) dpi, layerStack {number}}}"
            )
        };
        logical.push(format!(
            "  Display {number}:\n    mDisplayId={number}\n    mBaseDisplayInfo={}\n    mOverrideDisplayInfo={}\n",
            info(panel_width, panel_height, 0),
            info(width, height, rotation)
        ));
    }
    logical.sort();
    format!(
        "DISPLAY MANAGER (dumpsys display)\n  mViewports=[{}]\n\nDisplay Devices: size={count}\n{devices}\n\
         Logical Displays: size={count}\n{}\nDisplay Power State:\n  mScreenState={}\n",
        viewports.join(", "),
        logical.concat(),
        if state.ui.awake { "ON" } else { "OFF" },
        count = viewports.len(),
    )
}

pub(super) fn connectivity(call: &Call, _: &[&str]) -> String {
    let (kind, transport, interface, address) = match (call.state.ui.wifi, call.state.ui.airplane_mode) {
        (true, _) => ("WIFI", "WIFI", "wlan0", "192.0.2.23/24"),
        (false, false) => ("MOBILE[LTE]", "CELLULAR", "rmnet0", "198.51.100.7/30"),
        (false, true) => return "Active default network: none\n\nCurrent Networks:\n".into(),
    };
    format!(
        "Active default network: 100\n\nCurrent Networks:\n  NetworkAgentInfo{{network{{100}}  handle{{432902426637}}  \
         ni{{{kind} CONNECTED extra: }}  lp{{{{InterfaceName: {interface} LinkAddresses: [ {address} ]}}}}  \
         nc{{[ Transports: {transport} Capabilities: INTERNET&NOT_RESTRICTED&TRUSTED&NOT_VPN&VALIDATED]}}}}\n"
    )
}

pub(super) fn wifi(call: &Call, _: &[&str]) -> String {
    if !call.state.ui.wifi {
        return "Wi-Fi is disabled\n".into();
    }
    format!(
        "Wi-Fi is enabled\nmWifiInfo SSID: \"{}\", BSSID: 02:00:5e:00:53:01, Supplicant state: COMPLETED, RSSI: -52, \
         Link speed: 433Mbps, Frequency: 5180MHz\n",
        call.state.ssid
    )
}

pub(super) fn thermal(call: &Call, _: &[&str]) -> String {
    let celsius = f64::from(call.state.battery.temperature) / 10.0;
    format!(
        "Thermal Status: 0\nCached temperatures:\n\tTemperature{{mValue={celsius}, mType=2, mName=battery, mStatus=0}}\n"
    )
}

pub(super) fn device_idle(call: &Call, _: &[&str]) -> String {
    let (awake, charging) = (call.state.ui.awake, call.state.battery.charging);
    format!("  Whitelist user apps:\n    com.termux\n  mScreenOn={awake}\n  mCharging={charging}\n  mState=ACTIVE\n")
}

pub(super) fn cpu(call: &Call, _: &[&str]) -> String {
    let processes = call.state.processes.iter().map(|(name, pid)| format!("  1% {pid}/{name}: 1% user + 0% kernel\n"));
    format!("Load: 0.5 / 0.4 / 0.3\nCPU usage from 60000ms to 0ms ago:\n{}", String::from_iter(processes))
}

pub(super) fn disks(_: &Call, _: &[&str]) -> String {
    "Latency: 1ms [512B Data Write]\nData-Free: 64000000K / 128000000K total = 50% free\n".into()
}
