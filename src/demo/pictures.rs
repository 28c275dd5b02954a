//! The demo's pictures, which are drawn here.

use std::io::Cursor;
use std::sync::Arc;

use futures_util::stream;
use image::{ImageFormat, Rgb, RgbImage};

use crate::model::{Attachment, PostId, UserId};
use crate::service::Services;

const SIZE: (u32, u32) = (360, 240);

type Colour = [f32; 3];
/// The colour at a point, in heights of the picture from its top left corner.
type Painter = fn(f32, f32) -> Colour;

const PICTURES: [(i64, &str, Painter); 3] = [
    (60, "A low sun over the river, under a clear sky", sunset),
    (66, "Jupiter and four of its moons", jupiter),
    (69, "Green hills under a blue sky", hills),
];

pub(super) async fn upload_for(
    services: &Arc<Services>,
    post: PostId,
    author: UserId,
) -> anyhow::Result<Option<Attachment>> {
    let Some(&(_, alt, paint)) = PICTURES.iter().find(|it| it.0 == post.0) else { return Ok(None) };
    let unit = SIZE.1 as f32;
    let image = RgbImage::from_fn(SIZE.0, SIZE.1, |x, y| {
        Rgb(paint(x as f32 / unit, y as f32 / unit).map(|it| it as u8))
    });
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    let picture = services.upload(author, 0, stream::iter([Ok(png.into_inner().into())])).await?;
    Ok(Some(Attachment { alt: alt.into(), ..Attachment::from(&picture) }))
}

fn mix(under: Colour, over: Colour, share: f32) -> Colour {
    let share = share.clamp(0.0, 1.0);
    [0, 1, 2].map(|at| under[at] + (over[at] - under[at]) * share)
}

/// The share of a shape at a point this far inside it, which softens its edge.
fn inside(depth: f32) -> f32 {
    depth * SIZE.1 as f32
}

fn sunset(x: f32, y: f32) -> Colour {
    let height = (0.7 - y).abs();
    let ripple = if y > 0.7 { (y * 160.0).sin() * 0.03 } else { 0.0 };
    let sky = mix([255.0, 170.0, 90.0], [50.0, 70.0, 140.0], height / 0.7);
    let lit =
        mix(sky, [255.0, 240.0, 190.0], inside(0.1 - (x - 1.0 + ripple).hypot(height - 0.12)));
    mix(lit, [20.0, 40.0, 90.0], inside(y - 0.7).min(0.4))
}

fn jupiter(x: f32, y: f32) -> Colour {
    let bands = mix([235.0, 215.0, 180.0], [170.0, 110.0, 70.0], (y * 70.0 + x * 4.0).sin());
    let sky = mix([6.0, 8.0, 22.0], bands, inside(0.2 - (x - 0.75).hypot(y - 0.5)));
    let moons = [0.15, 0.42, 1.08, 1.36].map(|at| 0.012 - (x - at).hypot(y - 0.54 + at * 0.05));
    moons.into_iter().fold(sky, |colour, depth| mix(colour, [240.0; 3], inside(depth)))
}

fn hills(x: f32, y: f32) -> Colour {
    let sky = mix([80.0, 150.0, 230.0], [215.0, 235.0, 250.0], y / 0.6);
    [0.0, 1.0, 2.0].into_iter().fold(sky, |colour, near: f32| {
        let ridge = 0.55 + near * 0.14 + (x * (3.0 + near) + near * 2.0).sin() * 0.06;
        mix(
            colour,
            [130.0 - near * 45.0, 190.0 - near * 30.0, 130.0 - near * 30.0],
            inside(y - ridge),
        )
    })
}
