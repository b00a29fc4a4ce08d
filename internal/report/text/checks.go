package text

func (p *printer) checks() {}
