use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use image::ImageEncoder;

use super::*;

fn size(width: u32, height: u32) -> Size {
    Size { width, height }
}

fn painted(size: Size, mut colour: impl FnMut(u32, u32) -> [u8; 4]) -> Vec<u8> {
    (0..size.width * size.height).flat_map(|at| colour(at % size.width, at / size.width)).collect()
}

fn noise(size: Size, seed: u64) -> Vec<u8> {
    let mut pixels = vec![0; size.pixels() * 4];
    fastrand::Rng::with_seed(seed).fill(&mut pixels);
    pixels
}

fn canvas(source: Size, pixels: &[u8], framing: Framing) -> Canvas {
    Canvas::shrunk(source, framing, pixels, 4, |_| {}).unwrap()
}

fn header(words: [u32; 4]) -> Result<Option<Header>> {
    Header::parse(&words.map(u32::to_le_bytes).concat().try_into().unwrap())
}

fn png(size: Size, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let encoder = image::codecs::png::PngEncoder::new(&mut bytes);
    encoder.write_image(pixels, size.width, size.height, image::ExtendedColorType::Rgba8).unwrap();
    bytes
}

#[test]
fn screens_are_shrunk_by_a_whole_factor_where_that_stays_legible() {
    for (screen, expected) in [
        (size(1080, 2400), size(540, 1200)),
        (size(2424, 1080), size(1212, 540)),
        (size(1344, 2992), size(672, 1496)),
        (size(1440, 3200), size(480, 1066)),
        (size(720, 1600), size(576, 1280)),
        (size(800, 1280), size(768, 1228)),
        (size(480, 800), size(480, 800)),
    ] {
        assert_eq!(Framing::default().target(screen), expected);
    }
}

#[test]
fn no_provider_would_shrink_any_screen_again() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let screen = size(random.u32(1..=FRAME_LIMIT), random.u32(1..=FRAME_LIMIT));
        let Size { width, height } = Framing::default().target(screen);
        let tiles = width.div_ceil(28) * height.div_ceil(28);
        assert!(width.max(height) <= 1568 && width.min(height) <= 768 && tiles <= 1568, "{screen}: {width}x{height}");
        assert!((1..=screen.width).contains(&width) && (1..=screen.height).contains(&height));
    }
}

#[test]
fn bands_leave_no_seams() {
    let mut random = fastrand::Rng::with_seed(2);
    for seed in 0..12 {
        let source = size(random.u32(900..1500), random.u32(150..300));
        let crop = (seed % 2 == 0).then(|| [random.i32(0..99), random.i32(0..70), 800, random.i32(100..400)]);
        let pixels = noise(source, seed);
        let banded = canvas(source, &pixels, Framing { crop, max_side: Some(random.u32(50..700)) });

        let Region { left, top, size: part } = banded.region;
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Hamming)).use_alpha(false);
        let options = options.crop(left.into(), top.into(), part.width.into(), part.height.into());
        let mut whole = vec![0; banded.pixels.len()];
        let from = TypedImageRef::<U8x4>::from_buffer(source.width, source.height, &pixels).unwrap();
        let mut to = TypedImage::from_buffer(banded.size.width, banded.size.height, &mut whole).unwrap();
        Resizer::new().resize_typed(&from, &mut to, &options).unwrap();
        assert!(banded.pixels.iter().zip(&whole).all(|(a, b)| a.abs_diff(*b) <= 1), "{source} {crop:?}");
    }
}

#[test]
fn halving_averages_each_four_pixels() {
    let source = size(1803, 107);
    let pixels = noise(source, 3);
    let halved = canvas(source, &pixels, Framing { crop: Some([3, 5, 1803, 105]), max_side: Some(900) });
    assert_eq!(halved.size, size(900, 50));
    for (at, value) in halved.pixels.iter().enumerate() {
        let corner = (5 + at / 3600 * 2) * 7212 + 12 + at % 3600 / 4 * 8 + at % 4;
        let sum: u32 = [0, 4, 7212, 7216].iter().map(|step| u32::from(pixels[corner + step])).sum();
        assert!(u32::from(*value).abs_diff(sum / 4) <= 1);
    }
}

#[test]
fn a_crop_keeps_every_pixel_and_stops_at_the_edge() {
    let source = size(1000, 300);
    let colour = |x: u32, y: u32| [x as u8, y as u8, (x >> 8) as u8, 255];
    let pixels = painted(source, colour);
    let cropped = canvas(source, &pixels, Framing { crop: Some([700, 90, 5000, 250]), max_side: None });
    assert!(cropped.pixels == painted(size(300, 160), |x, y| colour(x + 700, y + 90)));
    assert!(Shrinker::new(source, Framing { crop: Some([1000, 0, 1200, 50]), max_side: None }).is_err());
}

#[test]
fn headers_are_told_apart_and_bounded() {
    assert_eq!(header([1080, 2400, 1, 2]).unwrap().unwrap().length, HeaderLength::Long);
    assert_eq!(header([1080, 2400, 1, 0xff00_0000]).unwrap().unwrap().length, HeaderLength::Short);
    assert!(header([1080, 2400, 22, 1]).unwrap().is_none());
    assert!(header([8192, 8192, 1, 1]).is_ok());
    for (width, height) in [(8193, 10), (10, u32::MAX), (0, 10)] {
        assert!(header([width, height, 1, 1]).unwrap_err().to_string().contains("8192"));
    }
}

#[test]
fn each_pixel_format_gives_the_same_colours() {
    let ten_bit = [1023u32, 1023 << 10 | 1023 << 20].map(u32::to_le_bytes).concat();
    for (number, packed) in [
        (2, vec![255, 0, 0, 255, 0, 255, 255, 255]),
        (3, vec![255, 0, 0, 0, 255, 255]),
        (4, vec![0x00, 0xf8, 0xff, 0x07]),
        (5, vec![0, 0, 255, 0, 255, 255, 0, 0]),
        (43, ten_bit),
    ] {
        let format = header([2, 1, number, 0]).unwrap().unwrap().format;
        assert_eq!(packed.len(), 2 * format.bytes_per_pixel());
        let mut rows = packed;
        rows.resize(8, 7);
        format.expand(&mut rows);
        assert_eq!(rows, [255, 0, 0, 255, 0, 255, 255, 255], "{format:?}");
    }
}

#[test]
fn black_is_told_from_a_dark_theme() {
    let source = size(60, 120);
    let darkness = |lit_row| {
        let pixels = painted(source, |x, y| if (x, y) == (9, lit_row) { [0, 90, 0, 255] } else { [0, 0, 0, 255] });
        canvas(source, &pixels, Framing::default()).darkness()
    };
    assert_eq!([60, 2, 118, 500].map(darkness), {
        [Darkness::Lit, Darkness::BetweenBars, Darkness::BetweenBars, Darkness::Black]
    });
}

#[test]
fn noise_is_brought_within_the_limit_of_bytes() {
    let source = size(300, 200);
    let encode = |limit| canvas(source, &noise(source, 4), Framing::default()).encode(Encoding::Png, limit);
    assert_eq!(encode(200_000).unwrap().mime_type, "image/png");
    let small = encode(8000).unwrap();
    assert!(small.bytes.len() <= 8000 && small.size.width < 300);
    assert_eq!((small.mime_type, small.source), ("image/jpeg", source));
    assert_eq!(image::load_from_memory(&small.bytes).unwrap().width(), small.size.width);
    assert!(encode(10).is_err());
}

#[test]
fn a_jpeg_of_any_small_size_keeps_its_colour_to_the_last_pixel() {
    let mut random = fastrand::Rng::with_seed(6);
    for source in (0..60).map(|_| size(random.u32(1..50), random.u32(1..35))).chain([size(1, 1)]) {
        let picture = canvas(source, &painted(source, |_, _| [200, 120, 30, 0]), Framing::default());
        let shown = image::load_from_memory(&picture.encode(Encoding::Jpeg, 9999).unwrap().bytes).unwrap().into_rgb8();
        let last = shown[(source.width - 1, source.height - 1)].0;
        assert!(last.iter().zip([200, 120, 30]).all(|(found, wanted)| found.abs_diff(wanted) < 6), "{source}");
    }
}

#[test]
fn marks_are_drawn_where_their_controls_are() {
    let source = size(400, 400);
    let mut marked = canvas(source, &vec![128; 640_000], Framing { crop: None, max_side: Some(200) });
    assert_eq!(marked.mark(&[[100, 100, 300, 300], [i32::MIN, 500, i32::MAX, 600]]), [true, false]);
    let at = |x: usize, y: usize| &marked.pixels[(y * 200 + x) * 4..][..3];
    assert_eq!([at(149, 100), at(57, 60), at(100, 100), at(151, 100)], [[200, 0, 0], [255; 3], [128; 3], [128; 3]]);
}

#[test]
fn a_photo_comes_upright() {
    let pixels = painted(size(64, 32), |x, _| if x < 32 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let mut photo = canvas(size(64, 32), &pixels, Framing::default()).encode(Encoding::Jpeg, 9999).unwrap().bytes;
    let turn_clockwise = b"\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    photo.splice(2..2, *turn_clockwise);

    let picture = for_model(&photo, 100_000).unwrap();
    assert_eq!((picture.size, picture.source), (size(32, 64), size(32, 64)));
    let shown = image::load_from_memory(&picture.bytes).unwrap().into_rgb8();
    assert!(shown[(16, 8)][0] > 200 && shown[(16, 56)][2] > 200);
}

#[test]
fn a_clear_ground_becomes_white() {
    let picture = for_model(&png(size(8, 8), &[0; 256]), 100_000).unwrap();
    assert!(image::load_from_memory(&picture.bytes).unwrap().into_rgb8()[(4, 4)][0] > 250);
}

#[test]
fn a_picture_that_claims_to_be_vast_is_refused_unread() {
    let mut bomb = canvas(size(8, 8), &[0; 256], Framing::default()).encode(Encoding::Jpeg, 9999).unwrap().bytes;
    let frame = memchr::memmem::find(&bomb, b"\xff\xc0").unwrap();
    bomb[frame + 5..frame + 9].copy_from_slice(&[0x3e, 0x80, 0x3e, 0x80]);
    assert!(for_model(&bomb, 100_000).unwrap_err().to_string().contains("16000x16000, past the limit"));
}

#[test]
fn damaged_files_fail_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let whole = png(size(16, 16), &noise(size(16, 16), 5));
    for _ in 0..100 {
        assert!(for_model(&whole[..random.usize(..whole.len() / 2)], 100_000).is_err());
    }
}
