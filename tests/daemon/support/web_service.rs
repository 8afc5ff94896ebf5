//! A web service on loopback that answers as a test tells it to.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use percent_encoding::percent_decode_str;
use serde_json::Value;

#[derive(Clone)]
pub struct WebService {
    pub url: String,
    state: Arc<Mutex<State>>,
}

type Request = HashMap<String, String>;
type Rule = Box<dyn Fn(&Request) -> (&'static str, Value) + Send>;

fn response(head: &str, body: &[u8]) -> Vec<u8> {
    [format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len()).as_bytes(), body]
        .concat()
}

#[derive(Default)]
struct State {
    /// For each path that has no `answers`.
    rules: HashMap<String, Rule>,
    /// For each path, whole responses in turn. The last one stays.
    answers: HashMap<String, VecDeque<Vec<u8>>>,
    requests: Vec<Request>,
}

impl WebService {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let serving = service.clone();
        std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| serving.serve(stream)));
        service
    }

    pub fn answer(&self, path: &str, body: Value) {
        self.answer_in_turn(path, &[("200 OK", body.to_string().as_bytes())]);
    }

    /// Each is a status line's end, which more header lines may follow, and a body.
    pub fn answer_in_turn(&self, path: &str, answers: &[(&str, &[u8])]) {
        let answers = answers.iter().map(|(head, body)| response(head, body));
        self.state.lock().unwrap().answers.insert(path.into(), answers.collect());
    }

    /// Answers according to the request.
    pub fn answer_by(&self, path: &str, rule: impl Fn(&Request) -> (&'static str, Value) + Send + 'static) {
        self.state.lock().unwrap().rules.insert(path.into(), Box::new(rule));
    }

    /// The requests since the last time, each as its `path`, its query's parameters and its headers.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.lock().unwrap().requests)
    }

    fn serve(&self, mut stream: TcpStream) {
        let head: Vec<_> =
            BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else { return };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let parameters = query.split('&').filter_map(|pair| pair.split_once('='));
        let fields = parameters.chain(head.iter().filter_map(|line| line.split_once(": "))).chain([("path", path)]);
        let mut state = self.state.lock().unwrap();
        state.requests.push(
            fields
                .map(|(name, value)| (name.to_lowercase(), percent_decode_str(value).decode_utf8_lossy().into()))
                .collect(),
        );
        let answer = match state.answers.get_mut(path) {
            Some(answers) if answers.len() > 1 => answers.pop_front().unwrap(),
            Some(answers) => answers[0].clone(),
            None => {
                let rule = state.rules.get(path).unwrap_or_else(|| panic!("no answer is set for {path}"));
                let (head, body) = rule(state.requests.last().unwrap());
                response(head, body.to_string().as_bytes())
            }
        };
        drop(state);
        let _ = stream.write_all(&answer);
    }
}
