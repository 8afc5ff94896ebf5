package mcpd;

import android.graphics.Bitmap;
import android.graphics.ColorSpace;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A screenshot in the raw format of {@code screencap}. */
final class Frame {
    private static final int HEADER_BYTES = 16;
    private static final int RGBA_8888 = 1;
    private static final int PIXEL_BYTES = 4;
    private static final int SRGB = 1;

    private Frame() {}

    static byte[] of(Bitmap screenshot) throws Refusal {
        // A hardware bitmap's pixels can be read only from a copy.
        Bitmap bitmap = screenshot == null ? null : screenshot.copy(Bitmap.Config.ARGB_8888, false);
        if (bitmap == null) {
            throw new Refusal("Android gave no screenshot");
        }
        screenshot.recycle();
        ByteBuffer frame = headed(bitmap.getWidth(), bitmap.getHeight(), number(bitmap.getColorSpace()));
        bitmap.copyPixelsToBuffer(frame);
        bitmap.recycle();
        return frame.array();
    }

    /** From RGBA rows, which may be padded. */
    static byte[] of(int width, int height, ByteBuffer rows, int stride) {
        byte[] frame = headed(width, height, SRGB).array();
        int length = width * PIXEL_BYTES;
        for (int row = 0; row < height; row++) {
            // Java 9 gave ByteBuffer a position() of its own, which older Androids lack.
            ((Buffer) rows).position(row * stride);
            rows.get(frame, HEADER_BYTES + row * length, length);
        }
        return frame;
    }

    private static ByteBuffer headed(int width, int height, int colorSpace) {
        ByteBuffer frame = ByteBuffer.allocate(HEADER_BYTES + width * height * PIXEL_BYTES);
        return frame.order(ByteOrder.LITTLE_ENDIAN).putInt(width).putInt(height).putInt(RGBA_8888).putInt(colorSpace);
    }

    private static int number(ColorSpace space) {
        if (ColorSpace.get(ColorSpace.Named.SRGB).equals(space)) {
            return SRGB;
        }
        return ColorSpace.get(ColorSpace.Named.DISPLAY_P3).equals(space) ? 2 : 0;
    }
}
