/* The forms are those of the kernel's Documentation/core-api/printk-formats.rst. */
#include "event/print/binary.h"

#include <arpa/inet.h>

enum { MAC_SIZE = 6, IP4_SIZE = 4, IP6_SIZE = 16, UUID_SIZE = 16 };

void put_hex_bytes(pt_buffer *out, pt_text bytes, pt_text between)
{
    for (size_t i = 0; i < bytes.length; i++) {
        if (i)
            pt_put(out, between);
        pt_put_hex(out, (uint8_t)bytes.data[i], 2, '0');
    }
}

void put_integers(pt_buffer *out, pt_text bytes, uint32_t size, bool swapped)
{
    for (size_t at = 0; at + size <= bytes.length; at += size) {
        if (at)
            pt_put_char(out, ' ');
        const uint8_t *element = (const uint8_t *)bytes.data + at;
        pt_put_uint(out, (uint64_t)pt_load_int(element, size, false, swapped));
    }
}

static bool bit_at(const struct bitmap *bitmap, size_t bit)
{
    size_t byte = bit / 8 ^ (bitmap->abi.big_endian ? bitmap->abi.long_size - 1U : 0);
    return bit < bitmap->bits && byte < bitmap->bytes.length &&
           (uint8_t)bitmap->bytes.data[byte] >> bit % 8 & 1;
}

void put_bitmap(pt_buffer *out, const struct bitmap *bitmap)
{
    for (size_t digit = (bitmap->bits + 3) / 4; digit--;) {
        unsigned value = 0;
        for (unsigned bit = 0; bit < 4; bit++)
            value |= (unsigned)bit_at(bitmap, digit * 4 + bit) << bit;
        pt_put_hex(out, value, 0, ' ');
        if (digit && digit % 8 == 0)
            pt_put_char(out, ',');
    }
}

void put_bit_list(pt_buffer *out, const struct bitmap *bitmap)
{
    size_t start = out->length;
    for (size_t bit = 0; bit < bitmap->bits; bit++) {
        bool continues = bit && bit_at(bitmap, bit - 1);
        if (!bit_at(bitmap, bit) || (continues && bit_at(bitmap, bit + 1)))
            continue;
        if (out->length > start)
            pt_put_char(out, continues ? '-' : ',');
        pt_put_uint(out, bit);
    }
}

static void put_mac(pt_buffer *out, const char *letters, const uint8_t *bytes)
{
    for (size_t i = 0; i < MAC_SIZE; i++) {
        if (i && letters[0] == 'M')
            pt_put_char(out, letters[1] == 'F' ? '-' : ':');
        pt_put_hex(out, bytes[letters[1] == 'R' ? MAC_SIZE - 1 - i : i], 2, '0');
    }
}

static void put_uuid(pt_buffer *out, char style, const uint8_t *bytes)
{
    static const uint8_t little_endian_order[] = {3, 2, 1, 0, 5, 4, 7, 6};
    const char *digits = style == 'B' || style == 'L' ? "0123456789ABCDEF" : "0123456789abcdef";
    for (size_t i = 0; i < UUID_SIZE; i++) {
        bool reordered = (style == 'l' || style == 'L') && i < sizeof little_endian_order;
        uint8_t byte = bytes[reordered ? little_endian_order[i] : i];
        if (i == 4 || i == 6 || i == 8 || i == 10)
            pt_put_char(out, '-');
        pt_put_char(out, digits[byte >> 4]);
        pt_put_char(out, digits[byte & 15]);
    }
}

static void put_ip4(pt_buffer *out, const char *letters, const uint8_t *bytes, bool big_endian)
{
    bool reversed = strchr(letters, 'l') || (strchr(letters, 'h') && !big_endian);
    for (size_t i = 0; i < IP4_SIZE; i++) {
        if (i)
            pt_put_char(out, '.');
        pt_put_decimal(out, bytes[reversed ? IP4_SIZE - 1 - i : i], letters[0] == 'i' ? 3 : 0, '0');
    }
}

static void put_ip6(pt_buffer *out, const char *letters, const uint8_t *bytes)
{
    char text[INET6_ADDRSTRLEN];
    if (letters[0] == 'I' && strchr(letters, 'c') &&
        inet_ntop(AF_INET6, bytes, text, sizeof text)) {
        pt_put_string(out, text);
        return;
    }
    for (size_t i = 0; i < IP6_SIZE; i++) {
        if (i && i % 2 == 0 && letters[0] == 'I')
            pt_put_char(out, ':');
        pt_put_hex(out, bytes[i], 2, '0');
    }
}

static void put_socket_address(pt_buffer *out, const char *letters, const uint8_t *bytes,
                               bool big_endian)
{
    unsigned family = (unsigned)(bytes[big_endian] | bytes[!big_endian] << 8);
    bool with_port = strchr(letters, 'p');
    if (family == AF_INET) {
        put_ip4(out, letters, bytes + offsetof(struct sockaddr_in, sin_addr), big_endian);
    } else if (family == AF_INET6) {
        pt_put_string(out, with_port ? "[" : "");
        put_ip6(out, letters, bytes + offsetof(struct sockaddr_in6, sin6_addr));
        pt_put_string(out, with_port ? "]" : "");
    } else {
        pt_put_string(out, "(einval)");
        return;
    }
    if (with_port) {
        pt_put_char(out, ':');
        pt_put_uint(out, (uint64_t)(bytes[2] << 8 | bytes[3]));
    }
}

static void put_identifier(pt_buffer *out, const char *letters, pt_text bytes, bool big_endian)
{
    uint8_t padded[sizeof(struct sockaddr_in6)] = {0};
    if (bytes.length)
        memcpy(padded, bytes.data, PT_MIN(bytes.length, sizeof padded));
    if (letters[0] == 'M' || letters[0] == 'm')
        put_mac(out, letters, padded);
    else if (letters[0] == 'U')
        put_uuid(out, letters[1], padded);
    else if (letters[1] == '4')
        put_ip4(out, letters, padded, big_endian);
    else if (letters[1] == '6')
        put_ip6(out, letters, padded);
    else
        put_socket_address(out, letters, padded, big_endian);
}

void put_pointee(pt_buffer *out, const char *letters, pt_text bytes, size_t width,
                 struct kernel_abi abi)
{
    if (letters[0] == 'b') {
        struct bitmap bitmap = {bytes, PT_MIN(width, bytes.length * 8), abi};
        (letters[1] == 'l' ? put_bit_list : put_bitmap)(out, &bitmap);
    } else if (letters[0] == 'h') {
        const char *between = letters[1] == 'C' ? ":" : letters[1] == 'D' ? "-" : " ";
        bytes.length = PT_MIN(bytes.length, width);
        put_hex_bytes(out, bytes, pt_text_of(letters[1] == 'N' ? "" : between));
    } else {
        put_identifier(out, letters, bytes, abi.big_endian);
    }
}
