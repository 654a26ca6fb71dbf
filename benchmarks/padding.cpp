// Linked first, this moves all other code by PADDING bytes.
#define TARE_TEXT(x) #x
#define TARE_FILL(bytes) ".text; .fill " TARE_TEXT(bytes) ", 1, 0"
asm(TARE_FILL(PADDING));
