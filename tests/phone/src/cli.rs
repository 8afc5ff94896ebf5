//! `simulated-phone` under its own name: what scripts in other languages use in place of the library.

use std::error::Error;
use std::os::unix::process::CommandExt;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::termux_api::Owner;
use crate::{Advance, Answer, Capture, End, Phone, State, Uid};

const USAGE: &str = "usage: simulated-phone COMMAND FOLDER [ARGUMENTS]

  create FOLDER                       lay out a new phone
  env FOLDER app|shell|root           print the variables that put a process on it, as JSON
  run FOLDER app|shell|root PROGRAM.. run a program with those variables
  state|events|commands FOLDER        print its state, the input received or the commands started, as JSON
  set FOLDER JSON                     merge JSON into its state: '{\"battery\":{\"level\":5}}'
  show FOLDER SCREEN                  open launcher, settings, list, form, game, crashy or termux
  replay FOLDER [--advance on-frame|on-input] DUMP.xml [PICTURE] [DUMP.xml [PICTURE]]..
  load FOLDER REPORT.json [CHECK]     answer as the phone that `doctor --report` ran on did, at that check
  fail|mend FOLDER FAULT              switch a fault, such as never-idle, on or off
  refuse FOLDER WORDS                 make a command, such as 'dumpsys battery', exit 1
  launcher FOLDER su|rish|adb absent|granted|refused|waiting|stopped
  reply FOLDER TEXT                   have the owner answer Termux:API's next dialog
  notify FOLDER JSON                  post a notification: '{\"package\":\"com.tencent.mm\",\"text\":\"Hi\"}'
  sms FOLDER NUMBER TEXT              receive a text message, with its notification
  log FOLDER PACKAGE PRIORITY TAG MESSAGE
  crash FOLDER PACKAGE java|native|anr";

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

pub(crate) fn run(args: &[&str]) -> Result {
    let [command, folder, args @ ..] = args else { return Err(USAGE.into()) };
    let phone = Phone::open(&std::path::absolute(folder)?);
    match (*command == "create", phone.file("state.json").exists()) {
        (true, true) => return Err(format!("{folder} already holds a phone").into()),
        (false, false) => return Err(format!("{folder} holds no phone: run `simulated-phone create {folder}`").into()),
        _ => {}
    }
    match (*command, args) {
        ("create", []) => drop(Phone::create(Path::new(folder), &std::env::current_exe()?)),
        ("env", [uid]) => {
            let variables = phone.env(variant(uid)?).into_iter().map(|(name, value)| (name, json!(value.to_str())));
            println!("{}", Value::Object(Map::from_iter(variables)));
        }
        ("run", [uid, program, args @ ..]) => {
            let error = std::process::Command::new(program).args(args).envs(phone.env(variant::<Uid>(uid)?)).exec();
            return Err(format!("cannot run {program}: {error}").into());
        }
        ("state", []) => println!("{:#}", json!(phone.state())),
        ("events", []) => println!("{}", json!(phone.events())),
        ("commands", []) => println!("{}", json!(phone.commands())),
        ("set", [patch]) => phone.change(|state| patched(state, patch).map(|patched| *state = patched))?,
        ("show", [screen]) => {
            phone.change(|state| state.replay = None);
            phone.show(variant(screen)?);
        }
        ("replay", ["--advance", when, files @ ..]) => phone.replay_all(&captures(files)?, variant(when)?)?,
        ("replay", files) => phone.replay_all(&captures(files)?, Advance::OnInput)?,
        ("load", [report, check @ ..]) if check.len() < 2 => {
            let report = std::fs::read_to_string(report).map_err(|error| format!("cannot read {report}: {error}"))?;
            phone.load_report(&report, check.first().copied())?;
        }
        ("fail", [fault]) => phone.fail(variant(fault)?),
        ("mend", [fault]) => phone.mend(variant(fault)?),
        ("refuse", [words]) => phone.answer(words, Answer::only(End::Exit(1))),
        ("launcher", [launcher, consent]) => phone.set_launcher(variant(launcher)?, variant(consent)?),
        ("reply", [text]) => phone.termux_api().change(|app| app.owner = Some(Owner::Accepts((*text).into()))),
        ("notify", [notification]) => phone.post(serde_json::from_str(notification)?),
        ("sms", [number, text]) => phone.receive_sms(number, text),
        ("log", [package, priority, tag, message]) => phone.log(package, priority.parse()?, tag, message),
        ("crash", [package, kind]) => phone.crash(package, variant(kind)?),
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

/// An enum's variant, from its name in kebab case or as Rust spells it.
fn variant<T: DeserializeOwned>(name: &str) -> Result<T> {
    let letters = name.split('-').flat_map(|word| word.char_indices());
    let name =
        String::from_iter(letters.map(|(at, letter)| if at == 0 { letter.to_ascii_uppercase() } else { letter }));
    Ok(serde_json::from_value(json!(name))?)
}

fn patched(state: &State, patch: &str) -> Result<State> {
    fn merge(target: &mut Value, patch: Value) {
        match (target, patch) {
            (Value::Object(target), Value::Object(patch)) => {
                patch.into_iter().for_each(|(key, value)| merge(target.entry(key).or_insert(Value::Null), value));
            }
            (target, patch) => *target = patch,
        }
    }
    let mut value = json!(state);
    merge(&mut value, serde_json::from_str(patch)?);
    Ok(serde_json::from_value(value)?)
}

/// Each `.xml` file is a capture, and any other file the picture of the one before it.
fn captures(files: &[&str]) -> Result<Vec<Capture>> {
    let mut captures: Vec<Capture> = Vec::new();
    for file in files {
        let bytes = std::fs::read(file).map_err(|error| format!("cannot read {file}: {error}"))?;
        match captures.last_mut() {
            _ if file.to_lowercase().ends_with(".xml") => captures.push(Capture { xml: bytes, picture: None }),
            Some(Capture { picture: picture @ None, .. }) => *picture = Some(bytes),
            _ => return Err(format!("{file} follows no dump: name DUMP.xml first, then its picture").into()),
        }
    }
    if captures.is_empty() { Err("name a DUMP.xml to replay".into()) } else { Ok(captures) }
}
